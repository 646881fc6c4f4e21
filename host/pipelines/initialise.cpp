#include "host/pipelines/initialise.hpp"

#include <algorithm>

#include "host/graph/cost.hpp"
#include "host/pipelines/initialiser_call.hpp"

namespace alidade::host {
namespace {

/// A window that slides, or a round without outliers, starts within this ratio of the last cost. A
/// loop that closes after long drift does not.
constexpr double kSettledRatio = 2;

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

  Buffer<double> steps;
  if (const VariableType* type = set.type()) {
    auto values = device.upload(estimate.values);
    if (type->normalise != nullptr) {
      values = set.apply(type->normalise, set.count(), values.data(), nullptr, size);
    }
    steps = set.apply(type->minus, set.count(), values.data(), set.values(), set.tangent_size());
  } else {
    std::vector<double> differences(estimate.values.size());
    std::ranges::transform(estimate.values, estimate.stored, differences.begin(), std::minus{});
    steps = device.upload(differences);
  }
  device.copy(steps.data(), set.unknowns(), state.steps(estimate.id));
  // Rounding would move the others by a last bit.
  const auto flags = device.upload(held);
  Limits others = set.limits(set.values());
  others.held = flags.data();
  device.report_of(LimitSteps{others, state.steps(estimate.id), nullptr});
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

enum class Estimate : std::uint8_t { kNone, kDropped, kKept };

/// Moves the graph to the estimate if that lowers `cost`.
Estimate try_estimate(const Initialiser& initialiser, Graph& graph, Plan& plan,
                      const SolveOptions& options, double& cost) {
  InitialiserInput input(graph, initialiser, options.model.level);
  call_initialiser(graph.device(), initialiser, input, options.initialiser != "auto",
                   plan.ordering());
  State state(graph);
  std::vector<alidade_variable_set> moved;
  for (const InitialiserInput::Set& set : input.sets) {
    if (aim(graph, set, state)) moved.push_back(set.id);
  }
  if (moved.empty()) return Estimate::kNone;
  state.move_within_limits(moved, State(graph));
  const double estimated = cost_of(graph, options.model.level, state);
  graph.device().log().write(ALIDADE_LOG_INFO, "the estimate of {} costs {:.9g}, against {:.9g}",
                             initialiser.name, estimated, cost);
  if (!(estimated < cost)) return Estimate::kDropped;
  state.accept();
  cost = estimated;
  return Estimate::kKept;
}

}  // namespace

alidade_summary initialise_and_minimise(Registry& registry, Graph& graph, Plan& plan,
                                        const SolveOptions& options,
                                        std::optional<double>& settled_cost,
                                        const ProgressCallback& progress, const Stopwatch& clock) {
  const std::vector<const Initialiser*> chosen = choose(registry, graph, options.initialiser);
  bool considered = false;
  const auto initialise = [&](double cost) {
    considered = !chosen.empty();
    const bool settled =
        options.initialiser == "auto" && cost <= kSettledRatio * settled_cost.value_or(0);
    Start start;
    for (const Initialiser* each : chosen) {
      const Estimate estimate =
          settled ? Estimate::kNone : try_estimate(*each, graph, plan, options, cost);
      if (estimate == Estimate::kKept) start.initialiser = each->name.c_str();
      // One that knows every factor has made the state good, or found it so. But outliers spoil an
      // estimate, and a state that beats such a one may be anywhere.
      const auto vouches = [&](FactorTable& table) {
        return reads(*each, table) &&
               (estimate != Estimate::kDropped || table.weights().losses.empty());
      };
      start.near = start.near || std::ranges::all_of(graph.tables(), vouches);
    }
    return start;
  };
  const alidade_summary summary = minimise(graph, plan, options, initialise, progress, clock);
  if (considered) settled_cost = summary.final_cost;
  return summary;
}

}  // namespace alidade::host
