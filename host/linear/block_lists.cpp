#include "host/linear/block_lists.hpp"

#include <algorithm>
#include <map>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

/// Short pieces give a small problem enough threads, and long ones give a large problem fewer
/// partial sums. A piece's sum should not take more memory than the Jacobians that it is made of.
std::int32_t piece_length(const Device& device, std::int32_t items, std::int32_t block_size) {
  const bool cuda = device.facts().kind == ALIDADE_CUDA;
  return std::clamp(items / (cuda ? 32768 : 256), std::max(block_size, 8), cuda ? 1024 : 256);
}

void cut_into_pieces(Device& device, std::int32_t items, std::int32_t segments, BlockList& list) {
  const std::int32_t length = piece_length(device, items, list.left_slot->set.size);
  const std::int64_t pieces = std::int64_t{items} / length + segments;
  list.segment_of = device.allocate<std::int32_t>(pieces);
  list.pieces = {list.starts.data(), segments, length, pieces, list.segment_of.data()};
  device.run(FindPieces{list.pieces});
}

/// Puts a list's pairs in order of `keys`, and keeps their order where those are equal.
void sort_pairs(Device& device, const std::int32_t* keys, std::int32_t count,
                std::int32_t key_count, BlockList& list) {
  if (key_count == 1) return;
  const auto order = device.allocate<std::int32_t>(count);
  const auto starts = device.allocate<std::int32_t>(std::int64_t{key_count} + 1);
  device.run(kernel::Grouping{keys, count, key_count, order.data(), starts.data()});
  list.left_factors = device.permuted(list.left_factors.data(), 1, order.data(), count);
  list.right_factors = device.permuted(list.right_factors.data(), 1, order.data(), count);
}

/// The list of a slot with itself, where its set is a single variable and nothing is eliminated.
BlockList list_lone_block(Device& device, const SlotPair& pair) {
  const std::int32_t count = pair.left->range.count;
  BlockList list(pair);
  for (Buffer<std::int32_t>* factors : {&list.left_factors, &list.right_factors}) {
    *factors = device.allocate<std::int32_t>(count);
    device.run(Number{0, count, factors->data()});
  }
  list.host_variables = {0, 0};
  list.variables = device.zeros<std::int32_t>(2);
  list.starts = device.upload(std::vector{0, count});
  cut_into_pieces(device, count, 1, list);
  return list;
}

void add_slot_pairs(const FactorPlan& left, const FactorPlan& right, std::vector<SlotPair>& pairs) {
  for (const KeptSlotPlan& left_slot : left.kept) {
    for (const KeptSlotPlan& right_slot : right.kept) {
      if (left_slot.set.first_column < right_slot.set.first_column) continue;
      pairs.push_back({&left, &right, &left_slot, &right_slot});
    }
  }
}

}  // namespace

Pairing SlotPair::pairing() const {
  return {own_pairs ? nullptr : left->track_index(),
          left->first_variable,
          right->track_starts.data(),
          left_slot->index,
          right_slot->index,
          left_slot->set.id == right_slot->set.id};
}

SumBlocks BlockList::sum(const Linearization& linearization) const {
  SumBlocks job{};
  job.precision = linearization.precision();
  job.pieces = pieces;
  job.left_factors = left_factors.data();
  job.right_factors = right_factors.data();
  job.left_tracks = left->tracks(linearization);
  job.right_tracks = right->tracks(linearization);
  job.left = left->kept_slot(*left_slot, linearization);
  job.right = right->kept_slot(*right_slot, linearization);
  job.same_table = left == right;
  job.same_slot = left_slot == right_slot;
  job.variables = variables.data();
  return job;
}

std::vector<BlockList> list_diagonal_blocks(Device& device, const Structure& structure) {
  std::vector<BlockList> lists;
  for (const Group& coupled : structure.groups) {
    for (const FactorPlan& factors : coupled.factors) {
      for (const KeptSlotPlan& slot : factors.kept) {
        BlockList& list = lists.emplace_back(SlotPair{&factors, &factors, &slot, &slot});
        list.left_factors = device.allocate<std::int32_t>(factors.range.count);
        list.starts = device.allocate<std::int32_t>(std::int64_t{slot.set.count} + 1);
        device.run(kernel::Grouping{slot.index, factors.range.count, slot.set.count,
                                    list.left_factors.data(), list.starts.data()});
        cut_into_pieces(device, factors.range.count, slot.set.count, list);
      }
    }
  }
  return lists;
}

std::vector<SlotPair> count_pairs(Device& device, const Structure& structure) {
  std::vector<SlotPair> pairs;
  for (const Group& coupled : structure.groups) {
    for (const FactorPlan& left : coupled.factors) {
      for (const FactorPlan& right : coupled.factors) add_slot_pairs(left, right, pairs);
    }
  }
  const auto counts = device.allocate_report<std::int64_t>(std::ssize(pairs));
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    counts.data()[i] = pairs[i].left->range.count;
    if (pairs[i].left->eliminated_slot < 0) continue;
    device.run(BoundPairs{pairs[i].left->range.count, pairs[i].pairing(), counts.data() + i});
  }
  device.wait();
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    SlotPair& pair = pairs[i];
    const auto all = static_cast<double>(counts.data()[i]);
    const double on_diagonal = pair.left_slot == pair.right_slot ? pair.left->range.count : 0;
    pair.factor_pairs = pair.pairing().lower_only ? (all + on_diagonal) / 2 : all;
  }
  std::erase_if(pairs, [](const SlotPair& pair) { return pair.factor_pairs == 0; });
  return pairs;
}

double estimate_blocks(Device& device, const std::vector<SlotPair>& pairs) {
  constexpr std::int32_t kSampledRows = 16;
  std::map<std::pair<int, int>, std::vector<const SlotPair*>> by_sets;
  for (const SlotPair& pair : pairs) {
    by_sets[{pair.left_slot->set.id, pair.right_slot->set.id}].push_back(&pair);
  }
  double blocks = 0;
  for (const auto& [sets, alike] : by_sets) {
    const std::int32_t rows = alike.front()->left_slot->set.count;
    const std::int32_t columns = alike.front()->right_slot->set.count;
    const std::int32_t step = (rows + kSampledRows - 1) / kSampledRows;
    const std::int64_t count = std::int64_t{kSampledRows} * columns;
    const auto flags = device.zeros<std::uint8_t>(count);
    for (const SlotPair* pair : alike) {
      device.run(
          SampleBlocks{pair->left->range.count, pair->pairing(), step, columns, flags.data()});
    }
    blocks +=
        static_cast<double>(step * device.report_of(CountFlags{count, flags.data(), nullptr}));
  }
  return blocks;
}

BlockList list_pairs(Device& device, const SlotPair& pair) {
  const std::int32_t factors = pair.left->range.count;
  const Pairing pairing = pair.pairing();
  if (pair.left_slot == pair.right_slot && pairing.left_tracks == nullptr &&
      pair.left_slot->set.count == 1 && factors > 0) {
    return list_lone_block(device, pair);
  }
  const auto offsets = device.allocate<std::int32_t>(factors);
  const std::int64_t total =
      device.report_of(CountPairs{factors, pairing, offsets.data(), nullptr});
  if (total > ALIDADE_MAX_COUNT) {
    refuse(
        "the reduced matrix would be summed from more than {} pairs of factors; leave the option "
        "linear_solver at auto",
        int{ALIDADE_MAX_COUNT});
  }
  const auto count = static_cast<std::int32_t>(total);
  BlockList list(pair);
  if (count == 0) return list;

  list.left_factors = device.allocate<std::int32_t>(count);
  list.right_factors = device.allocate<std::int32_t>(count);
  const auto keys = device.allocate<std::int32_t>(count);
  device.run(SumBefore{factors, offsets.data()});
  device.run(ListPairs{factors, pairing, offsets.data(), list.left_factors.data(),
                       list.right_factors.data(), keys.data()});
  // A slot paired with itself alone has its blocks on the diagonal, and one sort is enough.
  if (pair.left_slot != pair.right_slot || pairing.left_tracks != nullptr) {
    sort_pairs(device, keys.data(), count, pair.right_slot->set.count, list);
    device.run(Permute{list.left_factors.data(), count, sizeof(std::int32_t), pairing.left_index,
                       keys.data()});
  }
  sort_pairs(device, keys.data(), count, pair.left_slot->set.count, list);

  const SortedPairs sorted{list.left_factors.data(), list.right_factors.data(), pairing.left_index,
                           pairing.right_index};
  const auto blocks =
      static_cast<std::int32_t>(device.report_of(CountBlocks{count, sorted, keys.data(), nullptr}));
  list.starts = device.allocate<std::int32_t>(std::int64_t{blocks} + 1);
  list.variables = device.allocate<std::int32_t>(std::int64_t{2} * blocks);
  device.run(SumBefore{count, keys.data()});
  device.run(
      ListBlocks{count, blocks, sorted, keys.data(), list.starts.data(), list.variables.data()});
  cut_into_pieces(device, count, blocks, list);
  list.host_variables = device.download(list.variables.data(), std::int64_t{2} * blocks);
  return list;
}

}  // namespace alidade::host
