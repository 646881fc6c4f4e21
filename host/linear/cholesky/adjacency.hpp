#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/linear/cholesky/block_pattern.hpp"

namespace alidade::host {

/// A pattern as a graph: each block's neighbours, ascending and without itself.
struct Adjacency {
  explicit Adjacency(const BlockPattern& pattern);

  [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(sizes.size()); }
  [[nodiscard]] std::span<const std::int32_t> of(std::int32_t block) const {
    return {neighbours.data() + starts[block], neighbours.data() + starts[block + 1]};
  }

  std::vector<std::int32_t> sizes, starts, neighbours;
};

}  // namespace alidade::host
