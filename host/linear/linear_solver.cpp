#include "host/linear/linear_solver.hpp"

#include <cmath>

#include <alidade/exception.hpp>

namespace alidade::host {

LinearSolver::LinearSolver(Graph& graph, Plan& plan, Linearization& linearization,
                           LinearChoice& choice, Preconditioner preconditioner)
    : system_(graph, plan, linearization),
      stepper_(system_),
      choice_(&choice),
      preconditioner_(preconditioner),
      kind_(choice.kind()) {}

void LinearSolver::follow_choice() {
  choice_->review();
  if (method_ && kind_ == choice_->kind()) return;
  method_.reset();
  kind_ = choice_->kind();
  switch (kind_) {
    case MethodKind::kDense:
      method_ = make_dense_method(system_);
      break;
    case MethodKind::kSparse:
      method_ = make_sparse_method(system_);
      break;
    case MethodKind::kImplicit:
      method_ = make_implicit_method(system_, preconditioner_);
      break;
    case MethodKind::kExplicit:
      method_ = make_explicit_method(system_, preconditioner_);
      break;
  }
}

Method& LinearSolver::solve(Damping damping, Accuracy accuracy) {
  for (;;) {
    try {
      follow_choice();
      method_->solve(damping, {accuracy.tolerance, accuracy.min_iterations,
                               choice_->allow(accuracy.max_iterations)});
      return *method_;
    } catch (const Error& error) {
      if (error.status() != ALIDADE_OUT_OF_MEMORY || !choice_->retreat()) throw;
      system_.device().log().write(ALIDADE_LOG_WARNING, "not forming the matrix: {}", error.what());
    }
  }
}

Trial LinearSolver::try_step(double cost, Damping damping, Accuracy accuracy, State& state) {
  const std::int32_t* failed = solve(damping, accuracy).failed();
  return describe(cost, stepper_.take_step(damping, failed, cost, state), damping);
}

Trial LinearSolver::find_step(double cost, Damping damping, Accuracy accuracy, State& state) {
  stepper_.write_step(damping, solve(damping, accuracy).failed(), state);
  system_.device().wait();
  return describe(cost, cost, damping);
}

Trial LinearSolver::describe(double cost_before, double cost_after, Damping damping) {
  const std::optional<PcgReport> report = method_->report();
  Trial trial{.cost_before = cost_before,
              .cost_after = cost_after,
              .sums = stepper_.sums(),
              .kept_damped = stepper_.kept_sums().damped,
              .kept_at_floor = system_.kept_damping(damping).factor > damping.factor,
              .linear_iterations = report ? report->iterations : 0,
              .exact = !report,
              .cut_off = report && report->converged == 0,
              .taken = std::nullopt};
  if (trial.cut_off && trial.linear_iterations == 0) trial.sums.gain = NAN;
  if (report) choice_->note(*report);
  return trial;
}

}  // namespace alidade::host
