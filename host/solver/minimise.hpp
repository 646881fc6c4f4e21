#pragma once

#include <functional>

#include <alidade/solve.h>

#include "host/linear/plan.hpp"
#include "host/solver/solve_options.hpp"
#include "host/stopwatch.hpp"

namespace alidade::host {

/// Returns false to cancel.
using ProgressCallback = std::function<bool(const alidade_progress&)>;

struct Start {
  const char* initialiser = nullptr;  ///< Whose estimate the graph now holds, if anyone's.
  /// Whether the state is known to be near a minimum, so that full steps are safe.
  bool near = false;
};

/// Given the cost of the graph's state, may move the graph to a better one.
using Initialise = std::function<Start(double cost)>;

/// Minimises the graph's cost. `clock` was started when the caller asked for the solve. Whether it
/// returns or throws, the graph holds the best state found.
alidade_summary minimise(Graph& graph, Plan& plan, const SolveOptions& options,
                         const Initialise& initialise, const ProgressCallback& progress,
                         const Stopwatch& clock);

}  // namespace alidade::host
