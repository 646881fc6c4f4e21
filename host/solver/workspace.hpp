#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "host/linear/jacobian.hpp"
#include "host/linear/linear_solver.hpp"
#include "host/solver/solve_options.hpp"

namespace alidade::host {

/// Moves the free coordinates of these sets that a solve at this level would use inside their
/// bounds. Returns the state as it was.
State enter_bounds(Graph& graph, std::span<const alidade_variable_set> sets, std::int32_t level);

/// The cost's descent, -J'r, and the diagonal of J'J, as whole steps.
class Slope {
 public:
  explicit Slope(Graph& graph);

  /// Finds the slope of a linearization at `state`. Where there are bounds, it makes that
  /// linearization itself, and holds the coordinates that a bound stops.
  void find(Plan& plan, Linearization& linearization, const State& state);

  /// Also holds the coordinates that are at a bound which `steps` would cross. If there are any, it
  /// makes the linearization and the slope again, and returns true.
  bool hold_against(Plan& plan, Linearization& linearization, const State& state,
                    const double* steps);

  [[nodiscard]] double* descent() const { return descent_.data(); }
  [[nodiscard]] double* diagonal() const { return diagonal_.data(); }

 private:
  Graph* graph_;
  Buffer<double> descent_, diagonal_;
  Buffer<std::uint8_t> held_;
};

/// What every algorithm works with: the graph's linear model in one precision, a solver for it, and
/// a state to try steps on.
class Workspace {
 public:
  Workspace(Graph& graph, Plan& plan, const SolveOptions& options);

  /// Returns the cost of the graph's state, once that is inside its bounds. Fails if there is none.
  double start();
  /// Makes the model at the graph's state, or at another that must last, unless it is there
  /// already.
  void linearize(const State* state = nullptr);
  /// Of the model.
  const Slope& slope();
  /// Waits for the device. D is the model's diagonal with that floor.
  Products dot(const double* x, const double* y, double floor);
  /// As LinearSolver's, into the trial state; but no coordinate that is at a bound leads out of it.
  Trial find_step(double cost, Damping damping, Accuracy accuracy);
  /// The fall that the model predicts for the trial state's steps.
  double predict();
  /// Moves the trial state by its steps, within their limits.
  void move();
  /// Likewise, but a step that meets a bound may instead stop there as a whole, if the model
  /// prefers that. Returns the fall that is then predicted, or nothing if it meets none.
  std::optional<double> move_up_to_bounds();
  [[nodiscard]] double trial_cost() const;
  /// Makes the trial state the graph's.
  void accept();

  /// Steps on from the trial state, which costs `cost`, and leaves the better of the two there.
  /// Returns its cost. There must be no bounds.
  double step_on(double cost, Damping damping, Accuracy accuracy);

  /// Turns to double Jacobians, if that is allowed and there is room. Returns whether it did.
  bool promote();
  /// Names the first factor whose residual or Jacobian is not finite at the model's state.
  std::optional<std::string> find_non_finite();
  /// Leaves the graph as it was before start().
  [[noreturn]] void refuse_start();

  [[nodiscard]] Graph& graph() const { return *graph_; }
  [[nodiscard]] const SolveOptions& options() const { return *options_; }
  [[nodiscard]] State& trial() { return trial_; }
  [[nodiscard]] LinearSolver& solver() const { return *solver_; }
  [[nodiscard]] Jacobian jacobian() const { return {*graph_, *plan_, *linearization_}; }
  /// The gain that cost_tolerance calls small at this cost.
  [[nodiscard]] double small_gain(double cost) const {
    return options_->cost_tolerance * std::max(cost - constant_cost_, 0.0);
  }
  [[nodiscard]] bool eliminates() const { return plan_->structure().eliminates(); }
  [[nodiscard]] std::int64_t residual_count() const { return residual_count_; }
  void describe(alidade_summary& summary) const;

 private:
  void use(Precision precision);

  Graph* graph_;
  Plan* plan_;
  const SolveOptions* options_;
  std::int64_t residual_count_ = 0;
  double constant_cost_;
  State present_, trial_, before_bounds_;
  std::optional<LinearChoice> choice_;
  std::unique_ptr<Linearization> linearization_;
  std::unique_ptr<LinearSolver> solver_;
  std::optional<Slope> slope_;
  const State* linearized_at_ = nullptr;
  bool has_slope_ = false;
  bool may_promote_;
};

}  // namespace alidade::host
