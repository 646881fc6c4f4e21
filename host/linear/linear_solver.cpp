#include "host/linear/linear_solver.hpp"

#include <cmath>

namespace alidade::host {

LinearSolver::LinearSolver(Graph& graph, Plan& plan, Linearization& linearization,
                           LinearChoice& choice)
    : system_(graph, plan, linearization), choice_(&choice) {
  follow_choice();
}

void LinearSolver::follow_choice() {
  if (choice_->dense() && !dense_) {
    implicit_.reset();
    dense_.emplace(system_);
  } else if (!choice_->dense() && !implicit_) {
    implicit_.emplace(system_);
  }
}

Trial LinearSolver::try_step(double cost, Damping damping, Accuracy accuracy, TrialState& state) {
  follow_choice();
  const Damping kept_damping = system_.kept_damping(damping);
  system_.eliminate(damping);
  if (implicit_) {
    accuracy.max_iterations = choice_->allow(accuracy.max_iterations);
    implicit_->solve(kept_damping, accuracy);
  } else if (dense_ && system_.size() > 0) {
    dense_->solve(kept_damping);
  }
  system_.back_substitute(damping, cost, dense_ ? dense_->failed() : nullptr, state);
  system_.evaluate_step(damping.factor, state);
  system_.device().wait();

  Trial trial{.cost_before = cost,
              .cost_after = system_.trial_cost(),
              .sums = system_.step_sums(),
              .kept_damped = system_.kept_step_sums().damped,
              .kept_at_floor = kept_damping.factor > damping.factor,
              .linear_iterations = 0,
              .exact = !implicit_,
              .cut_off = false};
  if (implicit_) {
    const PcgReport report = implicit_->report();
    trial.linear_iterations = report.iterations;
    trial.cut_off = report.converged == 0;
    if (trial.cut_off && report.iterations == 0) trial.sums.gain = NAN;
    if (trial.cut_off) choice_->charge(report.iterations);
  }
  return trial;
}

}  // namespace alidade::host
