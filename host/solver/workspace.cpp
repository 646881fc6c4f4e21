#include "host/solver/workspace.hpp"

#include <cmath>
#include <utility>

#include "host/fail.hpp"
#include "host/graph/cost.hpp"

namespace alidade::host {
namespace {

/// Below this many Jacobian entries, doubles cost no time worth saving.
constexpr std::int64_t kFewEntries = 1 << 16;

}  // namespace

State enter_bounds(Graph& graph, std::span<const alidade_variable_set> sets, std::int32_t level) {
  State before(graph);
  for (const alidade_variable_set id : sets) {
    const VariableSet& set = graph.variables()[id];
    if (!set.bounded()) continue;
    graph.device().copy(set.values(), std::int64_t{set.count()} * set.size(), before.own(id));
    graph.device().run(EnterBounds{set.limits(set.values()), graph.used_variables(id, level).data(),
                                   set.values()});
  }
  return before;
}

Slope::Slope(Graph& graph)
    : graph_(&graph),
      descent_(graph.device().allocate<double>(graph.columns())),
      diagonal_(graph.device().allocate<double>(graph.columns())) {
  if (graph.bounded()) held_ = graph.device().allocate<std::uint8_t>(graph.columns());
}

void Slope::find(Plan& plan, Linearization& linearization, const State& state) {
  const Jacobian jacobian(*graph_, plan, linearization);
  const std::vector<VariableSet>& sets = graph_->variables();
  if (graph_->bounded()) {
    for (alidade_variable_set id = 0; id < std::ssize(sets); ++id) {
      linearization.evaluator().hold(id, sets[id].fixed().on(graph_->device()));
    }
    linearization.linearize(state);
    jacobian.find_descent(descent(), diagonal());
    for (alidade_variable_set id = 0; id < std::ssize(sets); ++id) {
      if (!sets[id].bounded()) continue;
      std::uint8_t* held = held_.data() + graph_->first_column(id);
      graph_->device().run(HoldAtBounds{sets[id].limits(state.values(id)),
                                        descent() + graph_->first_column(id), held});
      linearization.evaluator().hold(id, held);
    }
    linearization.linearize(state);
  }
  jacobian.find_descent(descent(), diagonal());
}

bool Slope::hold_against(Plan& plan, Linearization& linearization, const State& state,
                         const double* steps) {
  Device& device = graph_->device();
  std::int64_t added = 0;
  for (alidade_variable_set id = 0; id < std::ssize(graph_->variables()); ++id) {
    const VariableSet& set = graph_->variables()[id];
    if (!set.bounded()) continue;
    std::uint8_t* held = held_.data() + graph_->first_column(id);
    Limits limits = set.limits(state.values(id));
    limits.held = held;
    const CountFlags count{set.unknowns(), held, nullptr};
    added -= device.report_of(count);
    device.run(HoldAtBounds{limits, steps + graph_->first_column(id), held});
    added += device.report_of(count);
  }
  if (added == 0) return false;
  linearization.linearize(state);
  Jacobian(*graph_, plan, linearization).find_descent(descent(), diagonal());
  return true;
}

Workspace::Workspace(Graph& graph, Plan& plan, const SolveOptions& options)
    : graph_(&graph),
      plan_(&plan),
      options_(&options),
      constant_cost_(constant_cost_of(graph, options.model.level)),
      present_(graph),
      trial_(graph),
      before_bounds_(graph),
      may_promote_(!options.model.jacobian_precision) {
  std::int64_t entries = 0;
  for (FactorTable& table : graph.tables()) {
    const std::int64_t rows = std::int64_t{table.count()} * table.shape().rows;
    residual_count_ += rows;
    for (const TableSlot& slot : table.shape().slots) entries += rows * slot.tangent_size;
  }
  if (options.solves_systems()) {
    choice_.emplace(plan, graph.device().facts().speeds, options.method,
                    options.model.storage != Storage::kPlain);
  }
  // Only Levenberg-Marquardt can tell when floats hold it back, and in a pose graph they soon do.
  const bool floats_serve = entries >= kFewEntries && plan.structure().eliminates() &&
                            options.algorithm == Algorithm::kLevenbergMarquardt &&
                            !options.damps_by_identity;
  use(options.model.jacobian_precision.value_or(floats_serve ? Precision::kFloat
                                                             : Precision::kDouble));
}

void Workspace::use(Precision precision) {
  solver_.reset();  // first, so that the pool can free their memory if it has to
  linearization_.reset();
  linearized_at_ = nullptr;
  linearization_ = std::make_unique<Linearization>(
      *graph_, plan_->structure().parts(), options_->model.settings(graph_->device(), precision),
      options_->model.storage);
  if (choice_) {
    solver_ = std::make_unique<LinearSolver>(*graph_, *plan_, *linearization_, *choice_,
                                             options_->preconditioner);
  }
}

double Workspace::start() {
  before_bounds_ = enter_bounds(*graph_, plan_->structure().moved, options_->model.level);
  linearize(&present_);
  const double cost = linearization_->cost();
  if (!std::isfinite(cost)) refuse_start();
  return cost;
}

void Workspace::linearize(const State* state) {
  if (state == nullptr && linearized_at_ == &present_) return;
  linearized_at_ = state != nullptr ? state : &present_;
  has_slope_ = false;
  if (graph_->bounded()) {
    slope();
  } else {
    linearization_->linearize(*linearized_at_);
  }
}

const Slope& Workspace::slope() {
  Slope& own = slope_ ? *slope_ : slope_.emplace(*graph_);
  if (!std::exchange(has_slope_, true)) own.find(*plan_, *linearization_, *linearized_at_);
  return own;
}

Products Workspace::dot(const double* x, const double* y, double floor) {
  return graph_->device().report_of(
      Dot{graph_->columns(), x, y, slope().diagonal(), {1, floor}, nullptr});
}

// What is left of a step without some of its coordinates need not lead down. This cannot stall:
// once the others are at their minimum, one at least of those that the gradient frees leads
// inwards.
Trial Workspace::find_step(double cost, Damping damping, Accuracy accuracy) {
  for (std::int32_t iterations = 0;;) {
    Trial trial = solver_->find_step(cost, damping, accuracy, trial_);
    trial.linear_iterations = iterations += trial.linear_iterations;
    if (!slope_ ||
        !slope_->hold_against(*plan_, *linearization_, *linearized_at_, trial_.steps())) {
      return trial;
    }
  }
}

double Workspace::predict() {
  return dot(slope().descent(), trial_.steps(), 1).plain - jacobian().curvature(trial_.steps()) / 2;
}

void Workspace::move() { trial_.move_within_limits(plan_->structure().moved, *linearized_at_); }

// Clipping one coordinate strains the stiff factors on it. Damping would cure that only by stopping
// short of the bound, again and again.
std::optional<double> Workspace::move_up_to_bounds() {
  Device& device = graph_->device();
  Room room;
  for (const alidade_variable_set id : plan_->structure().moved) {
    const VariableSet& set = graph_->variables()[id];
    if (!set.bounded()) continue;
    room = room + device.report_of(
                      FindRoom{set.limits(linearized_at_->values(id)), trial_.steps(id), nullptr});
  }
  if (room.share >= 1) {
    move();
    return std::nullopt;
  }
  const auto whole = device.enlarged(trial_.steps(), 1, graph_->columns(), graph_->columns());
  const auto take = [&](double share) {
    device.run(Combine{graph_->columns(), share, whole.data(), 0, nullptr, trial_.steps()});
    move();
    return predict();
  };
  const double just_past = room.share * (1 + 1e-12);
  const double stopped = take(just_past);
  const double clipped = take(1);
  return clipped >= stopped ? clipped : take(just_past);
}

double Workspace::trial_cost() const { return cost_of(*graph_, options_->model.level, trial_); }

void Workspace::accept() {
  trial_.accept();
  linearized_at_ = nullptr;
}

double Workspace::step_on(double cost, Damping damping, Accuracy accuracy) {
  // Steps are taken from the graph's state, so the trial state stands in for that meanwhile.
  State further(*graph_);
  accept();
  double after = cost;
  try {
    linearize();
    after = solver_->try_step(cost, damping, accuracy, further).cost_after;
  } catch (...) {
    accept();
    throw;
  }
  accept();
  if (!(after < cost)) return cost;
  trial_ = std::move(further);
  return after;
}

bool Workspace::promote() {
  if (linearization_->precision() != Precision::kFloat || !std::exchange(may_promote_, false))
    return false;
  Log& log = graph_->device().log();
  try {
    use(Precision::kDouble);
    log.write(ALIDADE_LOG_INFO, "turned to double Jacobians");
    return true;
  } catch (const Error& error) {
    if (error.status() != ALIDADE_OUT_OF_MEMORY) throw;
    use(Precision::kFloat);
    log.write(ALIDADE_LOG_WARNING, "staying with float Jacobians: {}", error.what());
    return false;
  }
}

std::optional<std::string> Workspace::find_non_finite() {
  if (linearized_at_ == nullptr) linearize();
  return linearization_->find_non_finite();
}

void Workspace::refuse_start() {
  const std::string cause = find_non_finite().value_or("the cost overflows");
  before_bounds_.copy_to_graph();
  fail(ALIDADE_NOT_FINITE, "at the starting state, {}; check its constants and its variables",
       cause);
}

void Workspace::describe(alidade_summary& summary) const {
  const Structure& structure = plan_->structure();
  summary.linear_solver =
      solver_ ? options_->name_of(solver_->kind(), structure.eliminates()) : "none";
  summary.jacobian_precision = options_->model.name_of(linearization_->precision());
  summary.reduced_size = structure.reduced_size;
}

}  // namespace alidade::host
