#pragma once

#include <cstdint>
#include <optional>

#include "host/linear/dense_schur.hpp"
#include "host/linear/implicit_schur.hpp"

namespace alidade::host {

enum class LinearMethod : std::uint8_t { kAuto, kDenseSchur, kImplicitSchur };

struct LinearResult {
  /// NaN where there was no solution.
  StepSums sums;
  std::int32_t iterations;
  /// The share of the step's gain that may be missing: 0 after a direct solve, 1 if it was cut off.
  double looseness;
};

/// Computes damped Gauss-Newton steps.
///
/// How many iterations PCG needs cannot be told from the structure, but what a dense solve costs
/// can, in PCG iterations. The automatic method starts with PCG unless that price is very low, and
/// turns to the dense solver for good the first time that PCG reaches it.
class LinearSolver {
 public:
  LinearSolver(Graph& graph, Plan& plan, const Linearization& linearization, LinearMethod method,
               std::int32_t max_iterations);
  LinearSolver(const LinearSolver&) = delete;
  LinearSolver& operator=(const LinearSolver&) = delete;
  ~LinearSolver() = default;

  /// Queues the step from the graph's state into `trial`. Uses up the linearization.
  void step(Damping damping, double tolerance, TrialState& trial);
  /// Once the device has been waited for.
  LinearResult result();

  /// Of the last step.
  [[nodiscard]] const char* name() const { return dense_ ? "dense_schur" : "implicit_schur"; }

 private:
  ReducedSystem system_;
  std::int32_t max_iterations_;
  bool may_turn_dense_ = false;
  bool wants_dense_ = false;
  double tolerance_ = 0;
  std::optional<ImplicitSchur> implicit_;
  std::optional<DenseSchur> dense_;
};

}  // namespace alidade::host
