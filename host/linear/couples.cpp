#include "host/linear/couples.hpp"

#include <algorithm>
#include <map>

namespace alidade::host {
namespace {

constexpr std::int32_t kNobody = -1;
constexpr std::int32_t kSeveral = -2;

/// Whether many of the two slots' variables could be couples.
bool may_couple(const FactorPlan& factors, const KeptSlotPlan& left, const KeptSlotPlan& right) {
  const auto alone = [&](const KeptSlotPlan& slot) {
    return std::ranges::count(factors.kept, slot.set.id,
                              [](const KeptSlotPlan& each) { return each.set.id; }) == 1;
  };
  return left.set.first_column > right.set.first_column && alone(left) && alone(right) &&
         std::min(left.set.count, right.set.count) > 1 && factors.kept.size() == 2;
}

/// Each block's one neighbour in the lists, if it is that neighbour's only one too.
std::vector<std::int32_t> find_partners(const Structure& structure,
                                        const std::vector<BlockList>& lists) {
  std::vector<std::int32_t> met(structure.block_count, kNobody);
  for (const BlockList& list : lists) {
    for (std::int64_t i = 0; i < list.block_count(); ++i) {
      const auto [a, b] = list.block(i);
      met[a] = met[a] == kNobody || met[a] == b ? b : kSeveral;
      met[b] = met[b] == kNobody || met[b] == a ? a : kSeveral;
    }
  }
  std::vector<std::int32_t> partners(met.size(), kNobody);
  for (std::int32_t block = 0; block < structure.block_count; ++block) {
    if (met[block] >= 0 && met[met[block]] == block) partners[block] = met[block];
  }
  return partners;
}

using Couple = std::array<std::int32_t, 2>;

CoupledSets lay_out(Device& device, const Structure& structure, const std::vector<Couple>& couples,
                    std::int64_t first_entry, std::vector<Place>& between) {
  const std::array sizes{structure.set_of_block(couples[0][0]).size,
                         structure.set_of_block(couples[0][1]).size};
  const std::int32_t size = sizes[0] + sizes[1];
  const FindPlace on_diagonal = diagonal_places(structure);
  std::array<std::vector<Place>, 2> from;
  std::array<std::vector<Place>, 2> to;
  std::vector<std::int32_t> columns;
  std::vector<BlockRow> rows;
  std::int64_t offset = first_entry;
  for (const Couple& couple : couples) {
    const std::array firsts{structure.first_column_of(couple[0]),
                            structure.first_column_of(couple[1])};
    between[couple[1]] = {offset + sizes[0], 1, size};
    for (std::int64_t half = 0, row = 0; half < 2; ++half) {
      from[half].push_back(on_diagonal(couple[half], couple[half]));
      to[half].push_back({offset + row * (size + 1), 1, size});
      for (int k = 0; k < sizes[half]; ++k, ++row) {
        columns.push_back(firsts[half] + k);
        rows.push_back(
            {offset + row * size, firsts[0], size, sizes[0], firsts[1] - firsts[0] - sizes[0]});
      }
    }
    offset += std::int64_t{size} * size;
  }
  CoupledSets made{static_cast<std::int32_t>(couples.size()),
                   size,
                   first_entry,
                   {},
                   device.upload(columns),
                   device.upload(rows)};
  for (int half = 0; half < 2; ++half)
    made.halves.emplace_back(device, sizes[half], sizes[half], from[half], to[half]);
  return made;
}

}  // namespace

Couples::Couples(Device& device, const Structure& structure) : entries(structure.block_entries) {
  for (const Group& group : structure.groups) {
    for (const FactorPlan& factors : group.factors) {
      for (const KeptSlotPlan& left : factors.kept) {
        for (const KeptSlotPlan& right : factors.kept) {
          if (!may_couple(factors, left, right)) continue;
          lists.push_back(list_pairs(device, {&factors, &factors, &left, &right, 0, true}));
        }
      }
    }
  }
  if (lists.empty()) return;

  const std::vector<std::int32_t> partners = find_partners(structure, lists);
  std::map<std::pair<int, int>, std::vector<Couple>> by_sets;
  for (std::int32_t block = 0; block < structure.block_count; ++block) {
    if (partners[block] < block) continue;
    by_sets[{structure.set_of_block(block).id, structure.set_of_block(partners[block]).id}]
        .push_back({block, partners[block]});
  }
  std::vector<Place> between(structure.block_count, kNowhere);
  for (const auto& [ids, couples] : by_sets) {
    const CoupledSets& made =
        sets.emplace_back(lay_out(device, structure, couples, entries, between));
    entries += std::int64_t{made.count} * made.size * made.size;
  }
  if (sets.empty()) lists.clear();
  for (const BlockList& list : lists) {
    std::vector<Place> own(list.block_count());
    for (std::int64_t i = 0; i < list.block_count(); ++i) own[i] = between[list.block(i)[0]];
    places.push_back(device.upload(own));
  }
}

}  // namespace alidade::host
