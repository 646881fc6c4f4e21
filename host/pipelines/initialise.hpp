#pragma once

#include <optional>

#include "host/loader/registry.hpp"
#include "host/solver/minimise.hpp"

namespace alidade::host {

/// As minimise(), from the estimate of the initialiser that the options name if that lowers the
/// cost. `settled_cost` is kept between a graph's solves: a state that is about as good as the last
/// one's result needs no estimate.
alidade_summary initialise_and_minimise(Registry& registry, Graph& graph, Plan& plan,
                                        const SolveOptions& options,
                                        std::optional<double>& settled_cost,
                                        const ProgressCallback& progress, const Stopwatch& clock);

}  // namespace alidade::host
