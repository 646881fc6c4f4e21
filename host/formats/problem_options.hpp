#pragma once

#include <string>
#include <vector>

#include "host/options.hpp"

namespace alidade::host::formats {

/// How a file becomes a graph.
struct ProblemOptions {
  explicit ProblemOptions(const CheckedOptions& options);
  static OptionTable table();

  std::string loss;  ///< Empty for none.
  std::vector<double> loss_parameters;
  bool anchor, refine_focal_length, refine_principal_point, refine_distortion;
};

}  // namespace alidade::host::formats
