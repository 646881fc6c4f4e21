#pragma once

#include <vector>

#include <alidade/batch.h>

#include "host/linear/plan.hpp"
#include "host/solver/solve_options.hpp"

namespace alidade::host {

/// An alidade_batch that has been checked.
struct Batch {
  Batch(Graph& graph, const alidade_batch& given);

  /// The plan's: it eliminates nothing, and the sets that are not shared out are constant.
  [[nodiscard]] Arrangement arrangement() const;

  std::int32_t count;
  /// For each set that is shared out, each variable's problem.
  std::vector<std::optional<std::vector<std::int32_t>>> problems;
  /// In the order of ProblemState's results.
  std::array<std::optional<Argument>, 4> results;
};

/// As alidade_solve_batch().
void solve_batch(Graph& graph, Plan& plan, const Batch& batch, const BatchOptions& options);

}  // namespace alidade::host
