#pragma once

#include <cstdint>
#include <vector>

#include "host/linear/cholesky/adjacency.hpp"

namespace alidade::host {

/// Blocks with few neighbours among blocks with very many, as points are among cameras. Minimum
/// degree would take them first too, but reads each neighbour's whole list for every one: nine
/// seconds for a million observations.
struct Leaves {
  explicit Leaves(const Adjacency& graph);

  /// No two of them are neighbours. Empty where no block has so many.
  std::vector<std::int32_t> blocks;
  /// The other blocks, and what is left between them once the leaves are eliminated.
  std::vector<std::int32_t> others;
  BlockPattern remainder;
};

}  // namespace alidade::host
