#pragma once

#include <cstdint>
#include <vector>

#include "host/linear/cholesky/adjacency.hpp"

namespace alidade::host {

/// The blocks in an order that leaves little fill, by approximate minimum degree. If there are
/// `stages`, blocks of a lower one come first.
std::vector<std::int32_t> order_by_degree(const Adjacency& graph,
                                          const std::vector<std::int32_t>& stages = {});

/// Stages that halve long, thin parts of the graph again and again, at narrow levels of a
/// breadth-first search. Left to itself, minimum degree eats a chain from its ends, and no two
/// fronts can be worked on at once. Empty if there is nothing to cut.
std::vector<std::int32_t> dissect(const Adjacency& graph);

}  // namespace alidade::host
