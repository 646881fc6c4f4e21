#include "host/graph/removal.hpp"

#include <algorithm>
#include <utility>

#include "host/fail.hpp"
#include "host/graph/marginal.hpp"

namespace alidade::host {
namespace {

/// The places of a table's factors: first those that stay, and then those that go.
struct Parting {
  /// `keys` has 1 for each factor that goes.
  Parting(Device& device, std::int32_t count, const std::int32_t* keys)
      : places(device.allocate<std::int32_t>(count)) {
    const auto starts = device.allocate<std::int32_t>(3);
    device.run(kernel::Grouping{keys, count, 2, places.data(), starts.data()});
    staying = device.download(starts.data(), 3)[1];
  }

  Buffer<std::int32_t> places;
  std::int32_t staying;
};

Parting part_by_variables(Device& device, FactorTable& table,
                          const std::vector<Buffer<std::uint8_t>>& flags) {
  const FactorRange all = table.all();
  const auto keys = device.zeros<std::int32_t>(all.count);
  for (std::size_t s = 0; s < table.shape().slots.size(); ++s) {
    if (const std::uint8_t* removed = flags[table.shape().slots[s].set].data()) {
      device.run(MarkFactors{all.count, all.indices[s], removed, keys.data()});
    }
  }
  return {device, all.count, keys.data()};
}

void drop_empty_tables(Graph& graph) noexcept {
  graph.tables().remove_if([](const FactorTable& table) { return table.sets().empty(); });
}

}  // namespace

void remove_factors(Graph& graph, alidade_factor_set set, const alidade_array* which) {
  Device& device = graph.device();
  FactorTable* table = graph.find_table(set);
  if (table == nullptr) {
    if (!graph.has_had(set)) std::ignore = graph.describe(set);
    const auto prior = std::ranges::find(graph.priors(), set, &Prior::id);
    if (prior == graph.priors().end()) return;
    if (which == nullptr || !read_numbers(device, which, "which", 1).empty())
      graph.priors().erase(prior);
    return;
  }

  const FactorSet& own = *table->find(set);
  std::vector<std::uint8_t> flags(table->next_number());
  if (which == nullptr) {
    std::fill_n(flags.begin() + own.first, own.count, 1);
  } else {
    for (const std::int32_t i : read_numbers(device, which, "which", own.count))
      flags[own.first + i] = 1;
  }
  const auto keys = device.zeros<std::int32_t>(table->count());
  device.run(MarkFactors{table->count(), table->all().numbering.origin, device.upload(flags).data(),
                         keys.data()});
  const Parting parting(device, table->count(), keys.data());
  table->become(
      table->keeping(parting.places.data(), parting.staying, which == nullptr ? set : -1));
  drop_empty_tables(graph);
}

alidade_factor_set remove_variables(Graph& graph,
                                    const std::vector<std::vector<std::int32_t>>& lists,
                                    bool marginalises) {
  Device& device = graph.device();
  std::vector<std::vector<std::uint8_t>> removed(lists.size());
  std::vector<Buffer<std::uint8_t>> flags(lists.size());
  for (std::size_t set = 0; set < lists.size(); ++set) {
    if (lists[set].empty()) continue;
    removed[set].resize(graph.variables()[set].count());
    for (const std::int32_t variable : lists[set]) removed[set][variable] = 1;
    flags[set] = device.upload(removed[set]);
  }

  Marginal marginal(graph, removed, marginalises);
  std::vector<std::pair<FactorTable*, FactorTable::Remainder>> remainders;
  for (FactorTable& table : graph.tables()) {
    const Parting parting = part_by_variables(device, table, flags);
    const std::int32_t going = table.count() - parting.staying;
    if (going == 0) continue;
    if (marginalises)
      marginal.add(table.select(parting.places.data() + parting.staying, going).range);
    remainders.emplace_back(&table, table.keeping(parting.places.data(), parting.staying, -1));
  }
  alidade_factor_set lowest = ALIDADE_MAX_COUNT;
  for (const Prior& prior : graph.priors()) {
    if (!marginal.touches(prior)) continue;
    marginal.add(prior);
    lowest = std::min(lowest, prior.id);
  }
  std::list<Prior> left;
  if (std::optional<Prior> prior = marginal.finish()) {
    left.emplace_back(std::move(*prior)).id = marginalises ? graph.take_set_number() : lowest;
  }
  const alidade_factor_set id = left.empty() ? -1 : left.front().id;

  for (auto& [table, remainder] : remainders) table->become(std::move(remainder));
  drop_empty_tables(graph);
  graph.priors().remove_if([&](const Prior& prior) { return marginal.touches(prior); });
  graph.priors().splice(graph.priors().end(), left);
  for (std::size_t set = 0; set < lists.size(); ++set) graph.variables()[set].remove(lists[set]);
  return id;
}

}  // namespace alidade::host
