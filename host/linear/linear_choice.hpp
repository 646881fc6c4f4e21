#pragma once

#include <cstdint>

#include "host/linear/plan.hpp"

namespace alidade::host {

enum class LinearMethod : std::uint8_t { kAuto, kDenseSchur, kImplicitSchur };

/// Which solver the reduced system gets.
///
/// How many iterations PCG needs cannot be told from the structure, but what a dense solve costs
/// can, in PCG iterations. The automatic method starts with PCG unless that price is very low, and
/// turns to the dense solver for good the first time that PCG reaches it.
struct LinearChoice {
  /// Also completes the plan for the first solver, so that the Jacobians, which are allocated
  /// later, can reuse the memory of its sorts.
  LinearChoice(Plan& plan, const Speeds& speeds, LinearMethod method, std::int32_t most_iterations);

  bool dense;
  bool may_turn_dense = false;
  std::int32_t max_iterations;
};

}  // namespace alidade::host
