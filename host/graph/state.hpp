#pragma once

#include <vector>

#include "host/graph/graph.hpp"

namespace alidade::host {

/// Values for a graph's variables: the graph's own, but for the sets that it has been given others
/// for. Steps are tried on one, so the graph's state is the backup: to restore is to do nothing,
/// and to accept is to exchange pointers. It lasts until variables are added.
class State {
 public:
  explicit State(Graph& graph) : graph_(&graph), own_(graph.variables().size()) {}

  [[nodiscard]] const double* values(alidade_variable_set set) const {
    return own_[set].data() != nullptr ? own_[set].data() : graph_->variables()[set].values();
  }
  /// Where to write all of a set's values.
  double* own(alidade_variable_set set);
  /// A whole step, which starts as zeros, and one set's part of it.
  double* steps();
  double* steps(alidade_variable_set set) { return steps() + graph_->first_column(set); }

  /// Moves a set from its values in `from` by its steps.
  void move(alidade_variable_set set, const State& from);
  /// Moves sets likewise, once their steps have been kept to their fixed coordinates and bounds.
  void move_within_limits(std::span<const alidade_variable_set> sets, const State& from);

  /// Exchanges its own values with the graph's.
  void accept() noexcept;
  void copy_from_graph();
  void copy_to_graph() const;

 private:
  Graph* graph_;
  std::vector<Buffer<double>> own_;
  Buffer<double> steps_;
};

}  // namespace alidade::host
