#pragma once

#include <cstdint>
#include <optional>

#include "host/linear/dense_schur.hpp"
#include "host/linear/implicit_schur.hpp"
#include "host/linear/linear_choice.hpp"

namespace alidade::host {

/// A step that has been computed and evaluated.
struct Trial {
  double cost_before, cost_after;
  StepSums sums;  ///< The gain is NaN where there was no solution.
  /// The kept unknowns' share of `sums.damped`, and whether that is at its least for the precision.
  double kept_damped;
  bool kept_at_floor;
  std::int32_t linear_iterations;
  bool exact;    ///< Solved directly.
  bool cut_off;  ///< The conjugate gradients ended before they met their tolerance.

  /// The fall that the linear model predicts. This form holds for every iterate of the conjugate
  /// gradients as for the exact solution, and has no cancellation.
  [[nodiscard]] double predicted() const { return (sums.gain + sums.damped) / 2; }
  [[nodiscard]] double quality() const { return (cost_before - cost_after) / predicted(); }
  [[nodiscard]] bool acceptable() const { return cost_after < cost_before && quality() > 1e-3; }
};

/// Computes damped Gauss-Newton steps, and evaluates them.
class LinearSolver {
 public:
  LinearSolver(Graph& graph, Plan& plan, Linearization& linearization, LinearChoice& choice);
  LinearSolver(const LinearSolver&) = delete;
  LinearSolver& operator=(const LinearSolver&) = delete;
  ~LinearSolver() = default;

  /// Steps from the graph's state, whose cost is `cost`, into `state`. Uses up the linearization.
  Trial try_step(double cost, Damping damping, Accuracy accuracy, TrialState& state);

  /// Of the last step.
  [[nodiscard]] const char* name() const { return dense_ ? "dense_schur" : "implicit_schur"; }

 private:
  void follow_choice();

  ReducedSystem system_;
  LinearChoice* choice_;
  std::optional<ImplicitSchur> implicit_;
  std::optional<DenseSchur> dense_;
};

}  // namespace alidade::host
