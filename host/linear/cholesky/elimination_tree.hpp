#pragma once

#include <cstdint>
#include <vector>

#include "host/linear/cholesky/adjacency.hpp"

namespace alidade::host {

/// The factor's shape for an order of the blocks, found in time nearly linear in the pattern.
/// Nodes are numbered so that each subtree is a range that ends in its root, which leaves the same
/// fill as the order given.
struct EliminationTree {
  EliminationTree(const Adjacency& graph, const std::vector<std::int32_t>& order);

  std::vector<std::int32_t> blocks;
  std::vector<std::int32_t> parents;  ///< Negative for a root.
  std::vector<std::int32_t> borders;  ///< The factor's scalar rows below each diagonal block.
};

/// Each node's number in a postorder of a forest whose parents follow their children. Siblings keep
/// their order.
std::vector<std::int32_t> postorder(const std::vector<std::int32_t>& parents);

}  // namespace alidade::host
