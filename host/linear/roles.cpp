#include "host/linear/roles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace alidade::host {
namespace {

/// One thread sums a track's block, so variables that many factors share are better kept.
constexpr std::int64_t kLongestMeanTrack = 256;

std::int64_t entries_of(const FactorTable& table) {
  std::int64_t width = 1;
  for (const TableSlot& slot : table.shape().slots) width += slot.tangent_size;
  return width * table.count() * table.shape().rows;
}

/// More tiles take less memory, but each has its own launches and its own lists over all kept
/// variables. This makes 9 of a million observations, and 21 of 29 million.
std::int64_t tile_count(const FactorTable& table) {
  return static_cast<std::int64_t>(std::ceil(std::pow(entries_of(table), 0.25) / 8));
}

/// A table with its eliminated slot, or -1.
struct Member {
  FactorTable* table;
  int slot;
};

/// Where to cut a group so that its largest table, the last, is cut evenly: at variables if it has
/// eliminated ones, and else at factors.
std::vector<std::int32_t> find_cuts(Graph& graph, const Member& largest, bool tiled) {
  const FactorRange all = largest.table->all();
  const std::int64_t tiles = tiled ? tile_count(*largest.table) : 1;
  std::vector<std::int32_t> cuts{0};
  for (std::int64_t k = 1; k < tiles; ++k) {
    const auto factor = static_cast<std::int32_t>(all.count * k / tiles);
    cuts.push_back(largest.slot < 0
                       ? factor
                       : graph.device().download(all.indices[largest.slot] + factor, 1).front());
  }
  cuts.push_back(largest.slot < 0 ? all.count
                                  : graph.variables()[all.shape().slots[largest.slot].set].count());
  cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
  return cuts;
}

Buffer<std::int32_t> find_starts(Device& device, const FactorRange& range, int slot,
                                 std::int32_t first_variable, std::int32_t variable_count) {
  auto starts = device.allocate<std::int32_t>(std::int64_t{variable_count} + 1);
  device.run(
      FindStarts{range.indices[slot], range.count, first_variable, variable_count, starts.data()});
  return starts;
}

/// Each cut's place among a table's factors.
std::vector<std::int32_t> cut_table(Device& device, const Member& member,
                                    const std::vector<std::int32_t>& cuts) {
  if (member.slot < 0) return cuts;
  if (cuts.size() == 2) return {0, member.table->count()};
  const auto starts = find_starts(device, member.table->all(), member.slot, 0, cuts.back());
  const auto count = static_cast<std::int32_t>(cuts.size());
  return device.download(
      device.permuted(starts.data(), 1, device.upload(cuts).data(), count).data(), count);
}

void add_groups(Graph& graph, alidade_variable_set eliminated, std::vector<Member> members,
                bool tiled, std::vector<Group>& groups) {
  std::ranges::stable_sort(members, {}, [](const Member& each) { return entries_of(*each.table); });
  for (const auto& [table, slot] : members) {
    if (slot >= 0) table->sort(slot, graph.variables()[eliminated].count());
  }
  const std::vector<std::int32_t> cuts = find_cuts(graph, members.back(), tiled);
  const std::size_t first = groups.size();
  for (std::size_t k = 0; k + 1 < cuts.size(); ++k) {
    groups.push_back(eliminated != Group::kNone
                         ? Group{eliminated, cuts[k], cuts[k + 1] - cuts[k], {}}
                         : Group{});
  }
  for (const Member& member : members) {
    const std::vector<std::int32_t> places = cut_table(graph.device(), member, cuts);
    for (std::size_t k = 0; k + 1 < cuts.size(); ++k) {
      if (places[k] == places[k + 1]) continue;
      Group& group = groups[first + k];
      FactorPlan plan{member.table->range(places[k], places[k + 1] - places[k]),
                      static_cast<int>(first + k),
                      static_cast<int>(group.factors.size()),
                      {},
                      member.slot,
                      group.first_variable,
                      {}};
      if (member.slot >= 0) {
        plan.track_starts = find_starts(graph.device(), plan.range, member.slot,
                                        group.first_variable, group.variable_count);
      }
      group.factors.push_back(std::move(plan));
    }
  }
}

}  // namespace

std::vector<Role> choose_roles(Graph& graph, const Arrangement& arrangement) {
  const std::vector<VariableSet>& variables = graph.variables();
  std::vector<std::int64_t> uses(variables.size());
  for (const FactorTable& table : graph.tables()) {
    for (const TableSlot& slot : table.shape().slots) uses[slot.set] += table.count();
  }
  std::vector<bool> in_prior(variables.size());
  for (const Prior& prior : graph.priors()) {
    for (const Prior::Member& member : prior.members) in_prior[member.set] = true;
  }
  std::vector<alidade_variable_set> largest_first(variables.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater{},
                           [&](alidade_variable_set set) { return variables[set].unknowns(); });

  std::vector<Role> roles(variables.size(), Role::kConstant);
  const auto clashes = [&](const FactorTable& table) {
    return table.count() > 0 &&
           std::ranges::count_if(table.shape().slots, [&](const TableSlot& slot) {
             return roles[slot.set] == Role::kEliminated;
           }) > 1;
  };
  for (const alidade_variable_set set : largest_first) {
    if ((uses[set] == 0 && !in_prior[set]) || variables[set].all_fixed() ||
        (!arrangement.constant.empty() && arrangement.constant[set])) {
      continue;
    }
    roles[set] = Role::kEliminated;
    if (!arrangement.eliminates || in_prior[set] ||
        variables[set].tangent_size() > kMaxEliminatedSize ||
        uses[set] > kLongestMeanTrack * variables[set].count() ||
        std::ranges::any_of(graph.tables(), clashes)) {
      roles[set] = Role::kKept;
    }
  }
  return roles;
}

std::vector<Group> make_groups(Graph& graph, const std::vector<Role>& roles, bool tiled) {
  std::vector<Group> groups;
  std::vector<std::vector<Member>> coupled(roles.size());
  for (FactorTable& table : graph.tables()) {
    if (table.count() == 0) continue;
    const std::vector<TableSlot>& slots = table.shape().slots;
    const auto eliminated = std::ranges::find(
        slots, Role::kEliminated, [&](const TableSlot& slot) { return roles[slot.set]; });
    if (eliminated == slots.end()) {
      add_groups(graph, Group::kNone, {{&table, -1}}, tiled, groups);
    } else {
      coupled[eliminated->set].push_back({&table, static_cast<int>(eliminated - slots.begin())});
    }
  }
  for (alidade_variable_set set = 0; set < std::ssize(coupled); ++set) {
    if (!coupled[set].empty()) add_groups(graph, set, coupled[set], tiled, groups);
  }
  return groups;
}

}  // namespace alidade::host
