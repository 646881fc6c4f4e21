// Taking factors and variables out of a graph. A call that fails changes nothing.
#pragma once

#include <vector>

#include "host/graph/graph.hpp"

namespace alidade::host {

/// As alidade_graph_remove_factors().
void remove_factors(Graph& graph, alidade_factor_set set, const alidade_array* which);

/// Removes each set's variables that `lists` has, with their factors. What the priors on them knew
/// of other variables is left as one prior, under the lowest of their numbers; or with
/// `marginalises` under a new number, with what the factors knew too. Returns its set, or -1.
alidade_factor_set remove_variables(Graph& graph,
                                    const std::vector<std::vector<std::int32_t>>& lists,
                                    bool marginalises);

}  // namespace alidade::host
