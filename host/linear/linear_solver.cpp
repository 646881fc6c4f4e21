#include "host/linear/linear_solver.hpp"

#include <algorithm>
#include <cmath>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

/// The automatic method's dense matrix takes at most 128 MiB.
constexpr std::int32_t kMostAutomaticDenseUnknowns = 4096;
/// About what PCG's first steps cost with their preconditioner, in iterations.
constexpr double kCheapDensePrice = 8;

/// What one dense solve costs, in PCG iterations.
double dense_price(Plan& plan, const Speeds& speeds) {
  const Structure& structure = plan.structure();
  if (structure.reduced_size > kMostAutomaticDenseUnknowns || !DenseSchur::can_solve(plan)) {
    return INFINITY;
  }
  const double size = structure.reduced_size;
  double dense =
      size * speeds.cholesky_column_seconds + size * size * size / 3 * speeds.cholesky_flop_seconds;
  for (const SlotPair& pair : plan.slot_pairs()) {
    const KeptSet& rows = pair.left_slot->set;
    const KeptSet& columns = pair.right_slot->set;
    const double share = rows.id == columns.id ? 0.5 : 1;
    dense += speeds.pcg_iteration_seconds + share * static_cast<double>(pair.factor_pairs) *
                                                rows.size * columns.size *
                                                speeds.pair_entry_seconds;
  }
  double iteration = 0;
  for (const Group& group : structure.groups) {
    for (const FactorPlan& factors : group.factors) {
      iteration += speeds.pcg_iteration_seconds +
                   speeds.product_entry_seconds * factors.count * factors.rows *
                       (factors.kept_width() + factors.eliminated_size);
    }
  }
  return dense / iteration;
}

}  // namespace

LinearSolver::LinearSolver(Graph& graph, Plan& plan, Linearization& linearization,
                           LinearMethod method, std::int32_t max_iterations)
    : system_(graph, plan, linearization), max_iterations_(max_iterations) {
  if (method == LinearMethod::kDenseSchur && !DenseSchur::can_solve(plan)) {
    refuse(
        "option linear_solver is dense_schur, which takes at most {} kept unknowns (there are {}) "
        "and {} pairs of factors; leave it at auto",
        DenseSchur::kMostUnknowns, system_.size(), int{ALIDADE_MAX_COUNT});
  }
  wants_dense_ = method == LinearMethod::kDenseSchur || system_.size() == 0;
  if (method == LinearMethod::kAuto && !wants_dense_) {
    const double price = dense_price(plan, graph.device().facts().speeds);
    wants_dense_ = price <= kCheapDensePrice;
    may_turn_dense_ = price <= max_iterations;
    if (may_turn_dense_) max_iterations_ = static_cast<std::int32_t>(std::ceil(price));
  }
  if (wants_dense_) {
    dense_.emplace(system_);
  } else {
    implicit_.emplace(system_);
  }
}

Trial LinearSolver::try_step(double cost, Damping damping, double tolerance, TrialState& state) {
  if (wants_dense_ && !dense_) {
    implicit_.reset();
    dense_.emplace(system_);
  }
  const Damping kept_damping = system_.kept_damping(damping);
  system_.eliminate(damping);
  if (implicit_) {
    implicit_->solve(kept_damping, tolerance, max_iterations_);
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
    wants_dense_ = may_turn_dense_ && trial.cut_off;
  }
  return trial;
}

}  // namespace alidade::host
