#include "host/linear/structure.hpp"

#include <algorithm>
#include <numeric>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

/// One thread sums a track's block, so variables that many factors share are better kept.
constexpr std::int64_t kLongestMeanTrack = 256;

enum class Role : std::uint8_t { kUnused, kKept, kEliminated };

/// Eliminates the sets with the most unknowns first, while no factor has two eliminated variables.
std::vector<Role> choose_roles(Graph& graph) {
  const std::vector<VariableSet>& variables = graph.variables();
  std::vector<std::int64_t> uses(variables.size());
  for (const FactorTable& factors : graph.factors()) {
    for (const FactorSlot& slot : factors.slots()) uses[slot.set] += factors.count();
  }
  std::vector<alidade_variable_set> largest_first(variables.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater{},
                           [&](alidade_variable_set set) { return variables[set].coordinates(); });

  std::vector<Role> roles(variables.size(), Role::kUnused);
  const auto clashes = [&](const FactorTable& factors) {
    return factors.count() > 0 &&
           std::ranges::count_if(factors.slots(), [&](const FactorSlot& slot) {
             return roles[slot.set] == Role::kEliminated;
           }) > 1;
  };
  for (const alidade_variable_set set : largest_first) {
    if (uses[set] == 0) continue;
    roles[set] = Role::kEliminated;
    if (variables[set].size > kMaxEliminatedSize ||
        uses[set] > kLongestMeanTrack * variables[set].count ||
        std::ranges::any_of(graph.factors(), clashes)) {
      roles[set] = Role::kKept;
    }
  }
  return roles;
}

/// Small sets come first, since the leading columns are the ones that are summed on the chip.
void lay_out_columns(Graph& graph, const std::vector<Role>& roles, Structure& structure) {
  for (alidade_variable_set id = 0; id < std::ssize(roles); ++id) {
    const VariableSet& set = graph.variables()[id];
    if (roles[id] == Role::kKept) structure.kept.push_back({id, set.count, set.size, 0, 0});
  }
  std::ranges::stable_sort(structure.kept, {},
                           [](const KeptSet& set) { return std::int64_t{set.count} * set.size; });
  for (KeptSet& set : structure.kept) {
    const std::int64_t columns = std::int64_t{set.count} * set.size;
    if (structure.reduced_size + columns > ALIDADE_MAX_COUNT) {
      refuse("more than {} unknowns are left after elimination", int{ALIDADE_MAX_COUNT});
    }
    set.first_column = structure.reduced_size;
    set.first_block = structure.block_entries;
    structure.reduced_size += static_cast<std::int32_t>(columns);
    structure.block_entries += columns * set.size;
  }
}

FactorPlan plan_factors(Graph& graph, int id, const std::vector<Role>& roles,
                        const std::vector<KeptSet>& kept) {
  const FactorTable& factors = graph.factors()[id];
  FactorPlan plan{id, factors.count(), factors.rows(), {}, -1, 0, nullptr, {}};
  for (int s = 0; s < std::ssize(factors.slots()); ++s) {
    if (roles[factors.slots()[s].set] != Role::kEliminated) continue;
    plan.track_starts = graph.factors()[id].sort(s);
    plan.eliminated_slot = s;
    plan.eliminated_size = factors.type().shape.slots[s].size;
    plan.track_index = factors.slots()[s].index.data();
  }
  for (int s = 0; s < std::ssize(factors.slots()); ++s) {
    if (s == plan.eliminated_slot) continue;
    const FactorSlot& slot = factors.slots()[s];
    plan.kept.push_back({s, *std::ranges::find(kept, slot.set, &KeptSet::id), slot.index.data()});
  }
  return plan;
}

}  // namespace

std::int32_t FactorPlan::kept_width() const {
  std::int32_t width = 0;
  for (const KeptSlotPlan& slot : kept) width += slot.set.size;
  return width;
}

Tracks FactorPlan::tracks(const Linearization& linearization) const {
  return {count,
          rows,
          eliminated_size,
          linearization.residuals(id),
          track_index,
          track_starts.data(),
          eliminated_slot >= 0 ? linearization.jacobian(id, eliminated_slot) : nullptr};
}

KeptSlot FactorPlan::kept_slot(const KeptSlotPlan& slot, const Linearization& linearization) const {
  return {slot.set.size, slot.set.first_column, slot.index, linearization.jacobian(id, slot.slot)};
}

Structure::Structure(Graph& graph) {
  const std::vector<Role> roles = choose_roles(graph);
  lay_out_columns(graph, roles, *this);
  for (int id = 0; id < std::ssize(graph.factors()); ++id) {
    if (graph.factors()[id].count() == 0) continue;
    FactorPlan plan = plan_factors(graph, id, roles, kept);
    const alidade_variable_set eliminated =
        plan.eliminated_slot >= 0 ? graph.factors()[id].slots()[plan.eliminated_slot].set
                                  : Group::kNone;
    const auto shared = std::ranges::find(groups, eliminated, &Group::eliminated);
    Group& group = eliminated != Group::kNone && shared != groups.end()
                       ? *shared
                       : groups.emplace_back(Group{eliminated, {}});
    group.factors.push_back(std::move(plan));
  }
  for (Group& group : groups) {
    std::ranges::stable_sort(group.factors, {}, [](const FactorPlan& plan) {
      return std::int64_t{plan.count} * plan.rows * plan.kept_width();
    });
  }
}

}  // namespace alidade::host
