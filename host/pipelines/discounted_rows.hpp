#pragma once

#include "host/graph/graph.hpp"

namespace alidade::host {

/// The rows of the initialiser's factors whose losses take away more than half of their cost, at
/// the graph's state.
std::int64_t discounted_rows(Graph& graph, const Initialiser& initialiser, std::int32_t level);

}  // namespace alidade::host
