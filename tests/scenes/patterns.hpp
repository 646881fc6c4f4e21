// Block patterns in the shapes that factor graphs give.
#pragma once

#include <algorithm>

#include "host/linear/cholesky/block_pattern.hpp"
#include "tests/scenes/random.hpp"

namespace alidade::scenes {

using host::BlockPattern;

/// Each block meets the `reach` before it.
inline BlockPattern band(int count, int size, int reach) {
  BlockPattern pattern{std::vector(count, size), {}};
  for (int a = 0; a < count; ++a) {
    for (int b = std::max(a - reach, 0); b < a; ++b) pattern.pairs.push_back({a, b});
  }
  return pattern;
}

inline BlockPattern grid(int side, int size) {
  BlockPattern pattern = band(side * side, size, 1);
  for (int a = side; a < side * side; ++a) pattern.pairs.push_back({a - side, a});
  return pattern;
}

/// Adds `count` blocks of `size`, each of which meets `degree` random blocks of those there were.
inline BlockPattern with_leaves(BlockPattern pattern, int count, int size, int degree) {
  Random random(count);
  const auto old = static_cast<int>(pattern.sizes.size());
  pattern.sizes.resize(old + count, size);
  for (int k = 0; k < count * degree; ++k) {
    pattern.pairs.push_back({old + k / degree, random.below(old)});
  }
  return pattern;
}

/// Adds a block that meets all others, as a shared calibration does.
inline BlockPattern with_hub(BlockPattern pattern, int size) {
  const auto hub = static_cast<int>(pattern.sizes.size());
  pattern.sizes.push_back(size);
  for (int a = 0; a < hub; ++a) pattern.pairs.push_back({a, hub});
  return pattern;
}

/// With repeats, pairs of a block with itself and, if there are few pairs, separate parts.
inline BlockPattern scattered(int count, int largest, int pairs, Random& random) {
  BlockPattern pattern;
  for (int a = 0; a < count; ++a) pattern.sizes.push_back(1 + random.below(largest));
  for (int k = 0; k < pairs; ++k) {
    pattern.pairs.push_back({random.below(count), random.below(count)});
  }
  return pattern;
}

}  // namespace alidade::scenes
