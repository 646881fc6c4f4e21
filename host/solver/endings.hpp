// The reasons to stop that several algorithms share.
#pragma once

#include <cmath>
#include <limits>

#include <alidade/solve.h>

#include "host/linear/linear_solver.hpp"

namespace alidade::host {

struct Ending {
  alidade_termination termination;
  const char* reason;
};

constexpr Ending kAtRounding{ALIDADE_CONVERGED,
                             "what is left to gain is below the rounding of the cost"};
constexpr Ending kSmallStep{ALIDADE_CONVERGED, "the step is below step_tolerance"};
constexpr Ending kSmallGain{ALIDADE_CONVERGED, "the change in cost is below cost_tolerance"};
constexpr Ending kStalled{
    ALIDADE_STALLED, "no step lowers the cost: it jumps here, or a factor's derivatives are wrong"};

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// How far rounding the state and the residuals can move the cost. One nearly singular factor
/// can make this as large as the cost, so it does not end a solve by itself.
inline double cost_noise(const Trial& trial) {
  return 8 * kEpsilon *
         (trial.cost_before + std::sqrt(trial.cost_before) * std::sqrt(trial.sums.state_norm));
}

/// `gain` is what an undamped step would bring, and `cost_unit` what a cost is called tiny against.
inline bool is_at_rounding(const Trial& trial, double gain, double cost_unit) {
  return trial.cost_before <= kEpsilon * kEpsilon * cost_unit ||
         (!trial.acceptable() && gain <= cost_noise(trial) &&
          (gain <= 1e-9 * trial.cost_before || trial.cost_before <= 1e-12 * cost_unit));
}

}  // namespace alidade::host
