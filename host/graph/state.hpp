#pragma once

#include <utility>
#include <vector>

#include "host/graph/graph.hpp"

namespace alidade::host {

/// A second copy of the variables that a solver moves. Steps are tried on it, so the graph's own
/// state is the backup: to restore is to do nothing, and to accept is to exchange two pointers.
class TrialState {
 public:
  explicit TrialState(Graph& graph) : graph_(&graph), values_(graph.variables().size()) {}

  /// Where a step writes all of a set's values.
  double* values(alidade_variable_set set) {
    if (values_[set].data() == nullptr) {
      values_[set] = graph_->device().allocate<double>(graph_->variables()[set].coordinates());
    }
    return values_[set].data();
  }

  void accept() noexcept {
    for (std::size_t set = 0; set < values_.size(); ++set) {
      if (values_[set].data() != nullptr) std::swap(values_[set], graph_->variables()[set].values);
    }
  }

 private:
  Graph* graph_;
  std::vector<Buffer<double>> values_;
};

}  // namespace alidade::host
