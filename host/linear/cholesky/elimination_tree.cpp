#include "host/linear/cholesky/elimination_tree.hpp"

#include <numeric>
#include <utility>

namespace alidade::host {
namespace {

using Indices = std::vector<std::int32_t>;

Indices inverse(const Indices& order) {
  Indices places(order.size());
  for (std::int32_t k = 0; k < std::ssize(order); ++k) places[order[k]] = k;
  return places;
}

/// Liu's algorithm.
Indices find_parents(const Adjacency& graph, const Indices& order) {
  const Indices places = inverse(order);
  Indices parents(order.size(), -1);
  Indices ancestors(order.size(), -1);
  for (std::int32_t node = 0; node < graph.count(); ++node) {
    for (const std::int32_t other : graph.of(order[node])) {
      for (std::int32_t k = places[other]; k >= 0 && k < node;) {
        const std::int32_t next = std::exchange(ancestors[k], node);
        if (next < 0) parents[k] = node;
        k = next;
      }
    }
  }
  return parents;
}

/// After Gilbert, Ng and Peyton. A row of the factor fills the paths from its entries in the matrix
/// up to its own node. So its size is added at each entry and taken away where two paths meet, and
/// a node's border is the sum over its subtree.
Indices count_borders(const Adjacency& graph, const Indices& blocks, const Indices& parents) {
  const Indices nodes = inverse(blocks);
  std::vector<std::int64_t> sums(blocks.size());
  Indices last_entry(blocks.size(), -1);
  Indices ancestors(blocks.size());
  std::iota(ancestors.begin(), ancestors.end(), 0);
  const auto lowest_unfinished = [&](std::int32_t k) {
    while (ancestors[k] != k) k = ancestors[k] = ancestors[ancestors[k]];
    return k;
  };
  Indices borders(blocks.size());
  for (std::int32_t node = 0; node < graph.count(); ++node) {
    for (const std::int32_t other : graph.of(blocks[node])) {
      const std::int32_t row = nodes[other];
      if (row < node) continue;
      const std::int32_t last = std::exchange(last_entry[row], node);
      sums[node] += graph.sizes[other];
      sums[last < 0 ? row : lowest_unfinished(last)] -= graph.sizes[other];
    }
    borders[node] = static_cast<std::int32_t>(sums[node]);
    if (parents[node] < 0) continue;
    ancestors[node] = parents[node];
    sums[parents[node]] += sums[node];
  }
  return borders;
}

}  // namespace

Indices postorder(const Indices& parents) {
  const auto count = static_cast<std::int32_t>(parents.size());
  Indices extents(count, 1);
  for (std::int32_t k = 0; k < count; ++k) {
    if (parents[k] >= 0) extents[parents[k]] += extents[k];
  }
  // Each subtree is laid at the end of the room left in its parent's range.
  Indices numbers(count);
  Indices room_end(count);
  std::int32_t forest_end = count;
  for (std::int32_t k = count - 1; k >= 0; --k) {
    std::int32_t& end = parents[k] >= 0 ? room_end[parents[k]] : forest_end;
    numbers[k] = room_end[k] = end - 1;
    end -= extents[k];
  }
  return numbers;
}

EliminationTree::EliminationTree(const Adjacency& graph, const Indices& order)
    : blocks(order.size()), parents(order.size()) {
  const Indices found = find_parents(graph, order);
  const Indices numbers = postorder(found);
  for (std::int32_t k = 0; k < graph.count(); ++k) {
    blocks[numbers[k]] = order[k];
    parents[numbers[k]] = found[k] < 0 ? -1 : numbers[found[k]];
  }
  borders = count_borders(graph, blocks, parents);
}

}  // namespace alidade::host
