#pragma once

#include "host/formats/colmap/model.hpp"
#include "host/formats/output_folder.hpp"

namespace alidade::host::formats::colmap {

/// Each point's mean distance from its keypoints; NaN where nothing has moved to change it.
/// `residuals` has those of each of the problem's factor sets.
std::vector<double> mean_errors(const Problem& problem,
                                const std::vector<std::vector<double>>& residuals);

/// Writes the files of `target` with the state of `problem`, which was made from `model`. `target`
/// is that model, or its twin in the other encoding, whose order may differ. `errors` may be empty.
void write_model(const Problem& problem, std::span<const double> errors, const Model& model,
                 const Model& target, OutputFolder& output);

}  // namespace alidade::host::formats::colmap
