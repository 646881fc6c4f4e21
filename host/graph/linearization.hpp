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
  [[nodiscard]] double* residuals(int table) const { return tables_[table].residuals.data(); }
  [[nodiscard]] void* jacobian(int table, int slot) const {
    return tables_[table].jacobians[slot].data();
  }

 private:
  struct Blocks {
    Buffer<double> residuals;
    std::vector<Buffer<char>> jacobians;
  };

  void call_plugin(int table, TrialState* trial);

  Graph* graph_;
  Precision precision_, derivatives_;
  std::vector<Blocks> tables_;
  Buffer<double> squares_;
};

}  // namespace alidade::host
