#include "host/linear/structure.hpp"

#include <algorithm>

#include "host/fail.hpp"
#include "host/linear/roles.hpp"

namespace alidade::host {
namespace {

/// Small sets come first, since the leading columns are the ones that are summed on the chip.
void lay_out_columns(Graph& graph, const std::vector<Role>& roles, Structure& structure) {
  for (alidade_variable_set id = 0; id < std::ssize(roles); ++id) {
    const VariableSet& set = graph.variables()[id];
    if (roles[id] != Role::kConstant) structure.moved.push_back(id);
    if (roles[id] == Role::kKept)
      structure.kept.push_back({id, set.count(), set.tangent_size(), 0, 0, 0});
  }
  std::ranges::stable_sort(structure.kept, {},
                           [](const KeptSet& set) { return std::int64_t{set.count} * set.size; });
  for (KeptSet& set : structure.kept) {
    const std::int64_t columns = std::int64_t{set.count} * set.size;
    if (structure.reduced_size + columns > ALIDADE_MAX_COUNT) {
      refuse("more than {} unknowns are left after elimination", int{ALIDADE_MAX_COUNT});
    }
    set.first_column = structure.reduced_size;
    set.first_block = structure.block_count;
    set.first_entry = structure.block_entries;
    structure.reduced_size += static_cast<std::int32_t>(columns);
    structure.block_count += set.count;
    structure.block_entries += columns * set.size;
  }
}

PriorPlan plan_prior(Graph& graph, const Structure& structure, const Prior& prior) {
  PriorPlan plan;
  std::vector<BlockEntry> entries;
  std::vector<std::int32_t> reduced_columns;
  std::vector<std::int32_t> step_columns;
  for (const Prior::Member& member : prior.members) {
    const KeptSet* set = structure.find_kept(member.set);
    const std::int32_t size = graph.variables()[member.set].tangent_size();
    const std::int32_t first = graph.first_column(member.set);
    for (const std::int32_t variable : member.variables) {
      for (int k = 0; k < size; ++k) {
        entries.push_back({static_cast<std::int32_t>(plan.blocks.size()), k});
        reduced_columns.push_back(set != nullptr ? set->first_column + variable * size + k : -1);
        step_columns.push_back(set != nullptr ? first + variable * size + k : -1);
      }
      plan.blocks.push_back(set != nullptr ? set->first_block + variable : -1);
    }
  }
  plan.entries = graph.device().upload(entries);
  plan.reduced_columns = graph.device().upload(reduced_columns);
  plan.step_columns = graph.device().upload(step_columns);
  return plan;
}

}  // namespace

std::int32_t FactorPlan::kept_width() const {
  std::int32_t width = 0;
  for (const KeptSlotPlan& slot : kept) width += slot.set.size;
  return width;
}

Tracks FactorPlan::tracks(const Linearization& linearization) const {
  const Blocks& blocks = linearization.blocks(part, place);
  return {range.count,         rows(),
          eliminated_size(),   first_variable,
          blocks.residuals,    track_index(),
          track_starts.data(), eliminated_slot >= 0 ? blocks.jacobians[eliminated_slot] : nullptr};
}

KeptSlot FactorPlan::kept_slot(const KeptSlotPlan& slot, const Linearization& linearization) const {
  return {slot.set.size, slot.set.first_column, slot.index,
          linearization.blocks(part, place).jacobians[slot.slot]};
}

Structure::Structure(Graph& graph, const Arrangement& arrangement) {
  const std::vector<Role> roles = choose_roles(graph, arrangement);
  lay_out_columns(graph, roles, *this);
  groups = make_groups(graph, roles, arrangement.tiled);
  for (Group& group : groups) {
    for (FactorPlan& plan : group.factors) {
      for (int s = 0; s < std::ssize(plan.range.shape().slots); ++s) {
        const KeptSet* set = find_kept(plan.range.shape().slots[s].set);
        if (set != nullptr) plan.kept.push_back({s, *set, plan.range.indices[s]});
      }
    }
  }
  for (const Prior& prior : graph.priors()) priors.push_back(plan_prior(graph, *this, prior));
}

std::vector<Part> Structure::parts() const {
  std::vector<Part> all(groups.size());
  for (const Group& group : groups) {
    for (const FactorPlan& plan : group.factors) all[plan.part].push_back(plan.range);
  }
  return all;
}

const KeptSet* Structure::find_kept(alidade_variable_set set) const {
  const auto found = std::ranges::find(kept, set, &KeptSet::id);
  return found != kept.end() ? &*found : nullptr;
}

const KeptSet& Structure::set_of_block(std::int32_t block) const {
  return *std::prev(std::ranges::upper_bound(kept, block, {}, &KeptSet::first_block));
}

std::int32_t Structure::first_column_of(std::int32_t block) const {
  const KeptSet& set = set_of_block(block);
  return set.first_column + (block - set.first_block) * set.size;
}

}  // namespace alidade::host
