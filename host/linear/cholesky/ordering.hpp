#pragma once

#include <cstdint>
#include <vector>

#include "host/linear/cholesky/adjacency.hpp"

namespace alidade::host {

/// The blocks in an order that leaves little fill, by approximate minimum degree. If there are
/// `stages`, blocks of a lower one come first, after any leaves (leaves.hpp).
std::vector<std::int32_t> order_by_degree(const Adjacency& graph,
                                          const std::vector<std::int32_t>& stages = {});

/// Keeps the last graph's order_by_degree(). An initialiser and the solve that follows it have
/// blocks of different sizes on one graph, and ordering takes a GPU as long as five of its steps.
class OrderingMemo {
 public:
  const std::vector<std::int32_t>& order(const Adjacency& graph);

 private:
  std::vector<std::int32_t> starts_, neighbours_, order_;
};

/// Stages that halve long, thin parts of the graph again and again, at narrow levels of a
/// breadth-first search. Left to itself, minimum degree eats a chain from its ends, and no two
/// fronts can be worked on at once.
struct Dissection {
  std::vector<std::int32_t> stages;  ///< Empty if there is nothing to cut.
  std::int32_t path_columns;         ///< About so many would lie between a leaf and the root.
};
Dissection dissect(const Adjacency& graph);

}  // namespace alidade::host
