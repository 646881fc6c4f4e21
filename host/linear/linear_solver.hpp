#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "host/linear/linear_choice.hpp"
#include "host/linear/stepper.hpp"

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
  /// What the linear model predicts for the step that was taken, if that is not the one computed.
  std::optional<double> taken;

  /// The fall that the linear model predicts. This form holds for every iterate of the conjugate
  /// gradients as for the exact solution, and has no cancellation.
  [[nodiscard]] double predicted() const { return (sums.gain + sums.damped) / 2; }
  [[nodiscard]] double quality() const {
    return (cost_before - cost_after) / taken.value_or(predicted());
  }
  [[nodiscard]] bool acceptable() const { return cost_after < cost_before && quality() > 1e-3; }
};

/// Computes damped Gauss-Newton steps from the graph's state, at which `linearization` must be.
class LinearSolver {
 public:
  LinearSolver(Graph& graph, Plan& plan, Linearization& linearization, LinearChoice& choice,
               Preconditioner preconditioner);
  LinearSolver(const LinearSolver&) = delete;
  LinearSolver& operator=(const LinearSolver&) = delete;
  ~LinearSolver() = default;

  /// Steps into `state`, and evaluates that. `cost` is the present one. There must be no bounds.
  Trial try_step(double cost, Damping damping, Accuracy accuracy, State& state);
  /// Only writes the state's steps. The cost after them is left as the cost before.
  Trial find_step(double cost, Damping damping, Accuracy accuracy, State& state);

  /// Of the last step.
  [[nodiscard]] MethodKind kind() const { return kind_; }

 private:
  void follow_choice();
  Method& solve(Damping damping, Accuracy accuracy);
  Trial describe(double cost_before, double cost_after, Damping damping);

  ReducedSystem system_;
  Stepper stepper_;
  LinearChoice* choice_;
  Preconditioner preconditioner_;
  MethodKind kind_;
  std::unique_ptr<Method> method_;
};

}  // namespace alidade::host
