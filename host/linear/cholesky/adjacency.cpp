#include "host/linear/cholesky/adjacency.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "host/fail.hpp"

namespace alidade::host {

Adjacency::Adjacency(const BlockPattern& pattern)
    : sizes(pattern.sizes), starts(pattern.sizes.size() + 2) {
  // The ordering needs room for two and a half times the pairs, with 32-bit indices.
  constexpr std::int64_t kMost = std::numeric_limits<std::int32_t>::max() / 5;
  const std::int64_t columns = std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
  if (columns > kMost || std::ssize(pattern.pairs) > kMost) {
    refuse("a sparse factorisation takes up to {} columns and as many blocks, not {} and {}", kMost,
           columns, pattern.pairs.size());
  }
  for (const auto [a, b] : pattern.pairs) {
    ++starts[a + 2];
    ++starts[b + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int32_t> unsorted(starts.back());
  for (const auto [a, b] : pattern.pairs) {
    unsorted[starts[a + 1]++] = b;
    unsorted[starts[b + 1]++] = a;
  }
  starts.pop_back();

  // Transposing a symmetric matrix sorts its rows.
  neighbours.resize(unsorted.size());
  std::vector<std::int32_t> ends = starts;
  for (std::int32_t block = 0; block < count(); ++block) {
    for (std::int32_t k = starts[block]; k < starts[block + 1]; ++k) {
      neighbours[ends[unsorted[k]]++] = block;
    }
  }
  std::int32_t kept = 0;
  for (std::int32_t block = 0; block < count(); ++block) {
    const auto all = of(block);
    starts[block] = kept;
    for (std::int32_t last = -1; const std::int32_t other : all) {
      if (std::exchange(last, other) != other && other != block) neighbours[kept++] = other;
    }
  }
  starts.back() = kept;
  neighbours.resize(kept);
}

}  // namespace alidade::host
