// For each block of the reduced matrix, the factors or pairs of factors that add to it.
#pragma once

#include <cstdint>
#include <vector>

#include "host/linear/structure.hpp"

namespace alidade::host {

/// One kept slot against another of the same group that does not lie above the diagonal.
struct SlotPair {
  const FactorPlan *left, *right;
  const KeptSlotPlan *left_slot, *right_slot;
  double factor_pairs = 0;  ///< About how many lie on or below the diagonal.
  bool own_pairs = false;   ///< Whether each factor pairs with itself alone, whatever its track.

  [[nodiscard]] Pairing pairing() const;
};

/// The blocks that one kept slot makes with another, or its diagonal blocks alone.
struct BlockList : SlotPair {
  explicit BlockList(const SlotPair& pair) : SlotPair(pair) {}

  /// All of the operation but where its sums go.
  [[nodiscard]] SumBlocks sum(const Linearization& linearization) const;

  /// With right factors: the blocks' rows and columns in the reduced system.
  [[nodiscard]] std::int64_t block_count() const { return std::ssize(host_variables) / 2; }
  [[nodiscard]] std::array<std::int32_t, 2> block(std::int64_t i) const {
    return {left_slot->set.first_block + host_variables[2 * i],
            right_slot->set.first_block + host_variables[2 * i + 1]};
  }

  Buffer<std::int32_t> left_factors, right_factors;  // no right ones for diagonal blocks
  Buffer<std::int32_t> starts, segment_of;
  Pieces pieces{};
  /// With right factors: each block's two variables, on the device and on the host.
  Buffer<std::int32_t> variables;
  std::vector<std::int32_t> host_variables;
};

std::vector<BlockList> list_diagonal_blocks(Device& device, const Structure& structure);

std::vector<SlotPair> count_pairs(Device& device, const Structure& structure);
/// About how many blocks the reduced matrix has on and below its diagonal, from a few of its rows.
double estimate_blocks(Device& device, const std::vector<SlotPair>& pairs);
BlockList list_pairs(Device& device, const SlotPair& pair);

}  // namespace alidade::host
