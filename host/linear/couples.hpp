// Couples are pairs of kept variables of two sets that no factor has apart from each other, such as
// an image's pose and a camera of its own. They are so correlated that a preconditioner with a
// block for each takes five times the iterations of one with a block for both.
#pragma once

#include <vector>

#include "host/linear/layouts.hpp"

namespace alidade::host {

/// The couples of two sets. A couple's block has the first set's variable first.
struct CoupledSets {
  std::int32_t count, size;
  std::int64_t first_entry;       ///< After the reduced system's diagonal blocks.
  std::vector<BlockCopy> halves;  ///< From those blocks to the couples' own.
  Buffer<std::int32_t> columns;
  Buffer<BlockRow> rows;  ///< For each of `columns`.
};

struct Couples {
  Couples(Device& device, const Structure& structure);

  /// What lies between each couple's variables. Each factor pairs with itself alone.
  std::vector<BlockList> lists;
  std::vector<Buffer<Place>> places;
  std::vector<CoupledSets> sets;
  std::int64_t entries;  ///< Of the diagonal blocks and the couples' together.
};

}  // namespace alidade::host
