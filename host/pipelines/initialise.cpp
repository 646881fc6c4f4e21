#include "host/pipelines/initialise.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "host/graph/cost.hpp"
#include "host/pipelines/discounted_rows.hpp"
#include "host/pipelines/initialiser_call.hpp"

namespace alidade::host {
namespace {

/// Sets a set's steps to those that lead to its estimate. Returns whether there are any.
bool aim(Graph& graph, const InitialiserInput::Set& estimate, State& state) {
  Device& device = graph.device();
  const VariableSet& set = graph.variables()[estimate.id];
  const std::int64_t size = set.size();
  std::vector<std::uint8_t> held(set.unknowns(), 1);
  bool moves = false;
  for (std::int64_t i = 0; i < set.count(); ++i) {
    const double* value = &estimate.values[i * size];
    if (!estimate.touched[i] || std::equal(value, value + size, &estimate.stored[i * size]))
      continue;
    std::fill_n(&held[i * set.tangent_size()], set.tangent_size(), 0);
    moves = true;
  }
  if (!moves) return false;

  auto values = device.upload(estimate.values);
  if (const VariableType* type = set.type(); type != nullptr && type->normalise != nullptr) {
    values = set.apply(type->normalise, set.count(), values.data(), nullptr, size);
  }
  set.find_steps(set.count(), values.data(), set.values(), state.steps(estimate.id));
  // Rounding would move the others by a last bit.
  const auto flags = device.upload(held);
  Limits others = set.limits(set.values());
  others.held = flags.data();
  device.run(LimitSteps{others, state.steps(estimate.id)});
  return true;
}

std::vector<const Initialiser*> choose(Registry& registry, Graph& graph, const std::string& name) {
  if (name == "none") return {};
  if (name != "auto") return {&registry.find<Initialiser>(name)};
  // A program that loads its plugins by name still gets a start for its poses.
  if (std::ranges::any_of(graph.variables(), &VariableSet::type)) registry.discover_once();
  std::vector<const Initialiser*> all;
  for (const auto& plugin : registry.plugins()) {
    for (const auto& component : plugin->components()) {
      if (component->kind != Initialiser::kKind) continue;
      all.push_back(static_cast<const Initialiser*>(component.get()));
    }
  }
  return all;
}

struct Estimate {
  const Initialiser* initialiser;
  State state;
  double cost;
  std::int64_t spare_rows;
};

/// None if the initialiser changes nothing.
std::optional<Estimate> make_estimate(const Initialiser& initialiser, Graph& graph, Plan& plan,
                                      const SolveOptions& options) {
  const std::int32_t level = options.model.level;
  // An initialiser sees no losses, so it cannot call a state good in which they hide errors.
  const bool asked_for =
      options.initialiser != "auto" || discounted_rows(graph, initialiser, level) > 0;
  InitialiserInput input(graph, initialiser, level);
  call_initialiser(graph.device(), initialiser, input, asked_for, plan.ordering());
  State state(graph);
  std::vector<alidade_variable_set> moved;
  for (const InitialiserInput::Set& set : input.sets) {
    if (aim(graph, set, state)) moved.push_back(set.id);
  }
  if (moved.empty()) return std::nullopt;
  state.move_within_limits(moved, State(graph));
  const double cost = cost_of(graph, level, state);
  return Estimate{&initialiser, std::move(state), cost, input.spare_rows()};
}

/// One that knows every factor has made the state good, or found it so. But outliers spoil an
/// estimate, and a state that beats such a one may be anywhere.
bool vouches(const Initialiser& initialiser, Graph& graph, bool dropped) {
  return std::ranges::all_of(graph.tables(), [&](FactorTable& table) {
    return reads(initialiser, table) && (!dropped || table.weights().losses.empty());
  });
}

/// Losses make a minimum of any state that is far enough from its loops, however true they are.
bool ignores_most_loops(Graph& graph, const Estimate& estimate, std::int32_t level) {
  const std::int64_t rows = discounted_rows(graph, *estimate.initialiser, level);
  return rows > 0 && 2 * rows >= estimate.spare_rows;
}

/// Spends the iterations that `first` left on a run from the estimate, and keeps the lower end.
alidade_summary minimise_again(Graph& graph, Plan& plan, SolveOptions options, Estimate& estimate,
                               const alidade_summary& first, const ProgressCallback& progress,
                               const Stopwatch& clock) {
  options.max_iterations -= first.iterations;
  const double to_beat = first.final_cost * (1 - options.cost_tolerance);
  std::int32_t accepted = 0;
  const auto report = [&](alidade_progress now) {
    if (now.iteration == 0) return true;
    now.iteration += first.iterations;
    if (!(now.cost < to_beat)) {
      now.cost = first.final_cost;
      now.accepted = 0;
    }
    accepted += now.accepted;
    return progress(now);
  };
  const Start start{nullptr, vouches(*estimate.initialiser, graph, false)};
  State first_end(graph);
  first_end.copy_from_graph();
  estimate.state.accept();
  alidade_summary second{};
  try {
    second = minimise(graph, plan, options, [&](double) { return start; }, report, clock);
  } catch (...) {
    first_end.accept();
    throw;
  }
  const bool wins = second.final_cost < to_beat;
  if (!wins) first_end.accept();
  alidade_summary both = wins || second.termination == ALIDADE_CANCELLED ? second : first;
  both.initialiser = wins ? estimate.initialiser->name.c_str() : first.initialiser;
  both.initial_cost = first.initial_cost;
  both.final_cost = wins ? second.final_cost : first.final_cost;
  both.iterations = first.iterations + second.iterations;
  both.accepted_iterations = first.accepted_iterations + accepted;
  both.linear_iterations = first.linear_iterations + second.linear_iterations;
  both.plan_seconds = first.plan_seconds;
  both.solve_seconds = clock.seconds() - first.plan_seconds;
  return both;
}

}  // namespace

alidade_summary initialise_and_minimise(Registry& registry, Graph& graph, Plan& plan,
                                        const SolveOptions& options,
                                        const ProgressCallback& progress, const Stopwatch& clock) {
  const std::vector<const Initialiser*> chosen = choose(registry, graph, options.initialiser);
  std::optional<Estimate> dropped;
  const auto initialise = [&](double cost) {
    Start start;
    for (const Initialiser* each : chosen) {
      std::optional<Estimate> estimate = make_estimate(*each, graph, plan, options);
      const bool finite = estimate && std::isfinite(estimate->cost);
      const bool kept = finite && (options.initialiser != "auto" || estimate->cost < cost);
      start.near = start.near || vouches(*each, graph, estimate && !kept);
      if (!estimate) continue;
      graph.device().log().write(ALIDADE_LOG_INFO,
                                 "the estimate of {} costs {:.9g}, against {:.9g}", each->name,
                                 estimate->cost, cost);
      if (kept) {
        estimate->state.accept();
        cost = estimate->cost;
        start.initialiser = each->name.c_str();
      } else if (finite) {
        dropped = std::move(estimate);
      }
    }
    return start;
  };
  bool cancelled = false;
  const auto report = [&](const alidade_progress& now) {
    cancelled = !progress(now);
    return !cancelled;
  };
  const alidade_summary first = minimise(graph, plan, options, initialise, report, clock);
  const bool may_go_on = first.termination == ALIDADE_CONVERGED && !cancelled &&
                         first.iterations < options.max_iterations;
  if (!dropped || !may_go_on || !ignores_most_loops(graph, *dropped, options.model.level))
    return first;
  return minimise_again(graph, plan, options, *dropped, first, progress, clock);
}

}  // namespace alidade::host
