#pragma once

#include <alidade/derivatives.h>

#include "host/graph/graph.hpp"

namespace alidade::host {

/// As alidade_graph_check_derivatives().
alidade_derivative_report check_derivatives(Graph& graph, alidade_factor_set set);

}  // namespace alidade::host
