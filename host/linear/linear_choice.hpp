#pragma once

#include <cstdint>
#include <limits>

#include "host/linear/plan.hpp"

namespace alidade::host {

enum class LinearMethod : std::uint8_t { kAuto, kDenseSchur, kImplicitSchur };

/// Which solver the reduced system gets.
///
/// How many iterations PCG needs cannot be told from the structure, but what a dense solve costs
/// can, in PCG iterations. The automatic method starts with PCG unless that price is very low, and
/// turns to the dense solver for good once PCG solves that did not finish have cost as much.
class LinearChoice {
 public:
  /// Also completes the plan for the first solver, so that the Jacobians, which are allocated
  /// later, can reuse the memory of its sorts.
  LinearChoice(Plan& plan, const Speeds& speeds, LinearMethod method);

  [[nodiscard]] bool dense() const { return dense_; }
  /// How many of `wanted` iterations one PCG solve may take.
  [[nodiscard]] std::int32_t allow(std::int32_t wanted) const;
  /// Takes note of a PCG solve that did not finish.
  void charge(std::int32_t iterations);

 private:
  bool dense_;
  /// What is left of the dense solver's price.
  double credit_ = std::numeric_limits<double>::infinity();
};

}  // namespace alidade::host
