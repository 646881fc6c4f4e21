#pragma once

#include <cstdint>
#include <optional>

#include "host/linear/linear_solver.hpp"
#include "host/options.hpp"

namespace alidade::host {

struct SolveOptions {
  explicit SolveOptions(const OptionValues& given);

  static OptionTable table();

  std::int32_t max_iterations;
  double max_seconds;
  double cost_tolerance;
  double step_tolerance;
  double initial_damping;
  LinearMethod linear_solver;
  std::int32_t max_linear_iterations;
  /// Automatic where there is none.
  std::optional<Precision> jacobian_precision, derivative_precision;
};

}  // namespace alidade::host
