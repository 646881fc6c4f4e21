#include "host/linear/block_lists.hpp"

#include <algorithm>

namespace alidade::host {
namespace {

/// Short pieces give a small problem enough threads, and long ones give a large problem fewer
/// partial sums. A piece's sum should not take more memory than the Jacobians that it is made of.
std::int32_t piece_length(const Device& device, std::int32_t items, std::int32_t block_size) {
  const bool cuda = device.facts().kind == ALIDADE_CUDA;
  return std::clamp(items / (cuda ? 32768 : 256), std::max(block_size, 8), cuda ? 1024 : 256);
}

/// Groups items by key, cuts the first `segments` groups into pieces, and returns the items' order.
Buffer<std::int32_t> group(Device& device, const std::int32_t* keys, std::int32_t count,
                           std::int32_t key_count, std::int32_t segments, BlockList& list) {
  auto order = device.allocate<std::int32_t>(count);
  list.starts = device.allocate<std::int32_t>(std::int64_t{key_count} + 1);
  device.run(kernel::Grouping{keys, count, key_count, order.data(), list.starts.data()});

  const std::int32_t length = piece_length(device, count, list.left_slot->set.size);
  const std::int64_t pieces = std::int64_t{count} / length + segments;
  list.segment_of = device.allocate<std::int32_t>(pieces);
  list.pieces = {list.starts.data(), segments, length, pieces, list.segment_of.data()};
  device.run(FindPieces{list.pieces});
  return order;
}

Pairing pairing(const FactorPlan& left, const FactorPlan& right) {
  return {left.count, left.track_index, right.track_starts.data()};
}

void add_slot_pairs(Device& device, const FactorPlan& left, const FactorPlan& right,
                    std::vector<SlotPair>& pairs) {
  if (left.kept.empty() || right.kept.empty()) return;
  const auto count = device.allocate_report<std::int64_t>(1);
  device.run(CountPairs{pairing(left, right), count.data()});
  device.wait();
  for (const KeptSlotPlan& left_slot : left.kept) {
    for (const KeptSlotPlan& right_slot : right.kept) {
      if (*count.data() == 0 || left_slot.set.first_column < right_slot.set.first_column) continue;
      pairs.push_back({&left, &right, &left_slot, &right_slot, *count.data()});
    }
  }
}

}  // namespace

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
  return job;
}

std::vector<BlockList> list_diagonal_blocks(Device& device, const Structure& structure) {
  std::vector<BlockList> lists;
  for (const Group& coupled : structure.groups) {
    for (const FactorPlan& factors : coupled.factors) {
      for (const KeptSlotPlan& slot : factors.kept) {
        BlockList list{&factors, &factors, &slot, &slot, {}, {}, {}, {}, {}};
        list.left_factors =
            group(device, slot.index, factors.count, slot.set.count, slot.set.count, list);
        lists.push_back(std::move(list));
      }
    }
  }
  return lists;
}

std::vector<SlotPair> count_pairs(Device& device, const Structure& structure) {
  std::vector<SlotPair> pairs;
  for (const Group& coupled : structure.groups) {
    for (const FactorPlan& left : coupled.factors) {
      for (const FactorPlan& right : coupled.factors) add_slot_pairs(device, left, right, pairs);
    }
  }
  return pairs;
}

BlockList list_pairs(Device& device, const SlotPair& pair) {
  const auto count = static_cast<std::int32_t>(pair.factor_pairs);
  const KeptSet& rows = pair.left_slot->set;
  const KeptSet& columns = pair.right_slot->set;
  const std::int32_t blocks = rows.count * columns.count;
  const auto left = device.allocate<std::int32_t>(count);
  const auto right = device.allocate<std::int32_t>(count);
  const auto keys = device.allocate<std::int32_t>(count);
  device.run(ListPairs{pairing(*pair.left, *pair.right), pair.left_slot->index,
                       pair.right_slot->index, columns.count, blocks, rows.id == columns.id,
                       left.data(), right.data(), keys.data()});

  BlockList list{pair.left, pair.right, pair.left_slot, pair.right_slot, {}, {}, {}, {}, {}};
  const auto order = group(device, keys.data(), count, blocks + 1, blocks, list);
  list.left_factors = device.permuted(left, 1, order.data(), count);
  list.right_factors = device.permuted(right, 1, order.data(), count);
  return list;
}

}  // namespace alidade::host
