#pragma once

#include "host/linear/plan.hpp"
#include "host/solver/block_requests.hpp"

namespace alidade::host {

/// As alidade_graph_covariance(). The plan must eliminate nothing.
alidade_covariance_info find_covariance(Graph& graph, Plan& plan, std::int32_t level,
                                        Storage storage, const std::vector<BlockRequest>& requests);

}  // namespace alidade::host
