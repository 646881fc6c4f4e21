#pragma once

#include <span>
#include <vector>

#include "host/formats/plot/canvas.hpp"

namespace alidade::host::formats::plot {

/// The labels lie around the box.
void draw_costs(Canvas& canvas, const Box& box, std::span<const double> costs);
/// `norms` are finite and not negative.
void draw_histogram(Canvas& canvas, const Box& box, std::vector<double> norms);

}  // namespace alidade::host::formats::plot
