#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/graph/graph.hpp"
#include "host/graph/state.hpp"

namespace alidade::host {

/// Residuals and Jacobians for all of a graph's factors, as its plugins write them.
class Linearization {
 public:
  /// `derivatives` is the precision that plugins may compute float Jacobians in.
  Linearization(Graph& graph, Precision jacobians, Precision derivatives);

  /// Queues the residuals and Jacobians at the graph's state.
  void linearize();
  /// Queues the residuals at a trial state, in place of those.
  void evaluate(TrialState& trial);
  /// Waits for the device, and returns half the sum of the squared residuals.
  double cost();

  /// Names the first factor whose residual or Jacobian is not finite.
  std::optional<std::string> find_non_finite();

  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] std::int64_t scalar_size() const { return precision_ == Precision::kFloat ? 4 : 8; }
  [[nodiscard]] double* residuals(alidade_factor_set set) const {
    return sets_[set].residuals.data();
  }
  [[nodiscard]] void* jacobian(alidade_factor_set set, int slot) const {
    return sets_[set].jacobians[slot].data();
  }

 private:
  struct Set {
    Buffer<double> residuals;
    std::vector<Buffer<char>> jacobians;
  };

  void call_plugin(alidade_factor_set set, TrialState* trial);

  Graph* graph_;
  Precision precision_, derivatives_;
  std::vector<Set> sets_;
  Buffer<double> squares_;
};

}  // namespace alidade::host
