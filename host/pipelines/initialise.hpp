#pragma once

#include "host/loader/registry.hpp"
#include "host/solver/minimise.hpp"

namespace alidade::host {

/// As minimise(), from the estimate of the initialiser that the options name. With "auto", an
/// estimate is taken if it lowers the cost. One that does not gets a second run if the first ends
/// with most loops discounted by their losses, and the lower end wins.
alidade_summary initialise_and_minimise(Registry& registry, Graph& graph, Plan& plan,
                                        const SolveOptions& options,
                                        const ProgressCallback& progress, const Stopwatch& clock);

}  // namespace alidade::host
