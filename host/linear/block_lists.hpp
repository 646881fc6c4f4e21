// For each block of the reduced matrix, the factors or pairs of factors that add to it.
#pragma once

#include <cstdint>
#include <vector>

#include "host/linear/structure.hpp"

namespace alidade::host {

/// The blocks that one kept slot makes with another, or its diagonal blocks alone.
struct BlockList {
  const FactorPlan *left, *right;
  const KeptSlotPlan *left_slot, *right_slot;
  Buffer<std::int32_t> left_factors, right_factors;  // no right ones for diagonal blocks
  Buffer<std::int32_t> starts, segment_of;
  Pieces pieces;

  /// All of the operation but where its sums go.
  [[nodiscard]] SumBlocks sum(const Linearization& linearization) const;
};

/// One kept slot against another of the same group that does not lie above the diagonal.
struct SlotPair {
  const FactorPlan *left, *right;
  const KeptSlotPlan *left_slot, *right_slot;
  std::int64_t factor_pairs;
};

std::vector<BlockList> list_diagonal_blocks(Device& device, const Structure& structure);

std::vector<SlotPair> count_pairs(Device& device, const Structure& structure);
BlockList list_pairs(Device& device, const SlotPair& pair);

}  // namespace alidade::host
