#pragma once

#include <functional>

#include <alidade/solve.h>

#include "host/linear/plan.hpp"
#include "host/solver/solve_options.hpp"
#include "host/stopwatch.hpp"

namespace alidade::host {

/// Returns false to cancel.
using ProgressCallback = std::function<bool(const alidade_progress&)>;

/// Minimises the graph's cost. `clock` was started when the caller asked for the solve. Whether it
/// returns or throws, the graph holds the best state found.
alidade_summary minimise(Graph& graph, Plan& plan, const SolveOptions& options,
                         const ProgressCallback& progress, const Stopwatch& clock);

}  // namespace alidade::host
