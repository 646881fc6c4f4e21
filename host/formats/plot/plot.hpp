#pragma once

#include "host/formats/problem.hpp"

namespace alidade::host::formats {

/// As alidade_problem_plot().
void plot_problem(const Problem& problem, alidade_graph* graph, std::span<const double> costs,
                  const std::filesystem::path& path);

}  // namespace alidade::host::formats
