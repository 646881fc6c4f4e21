#pragma once

#include "host/graph/evaluator.hpp"

namespace alidade::host {

/// Adds up the squares of arrays on the device.
class SquareSum {
 public:
  /// Of at most `arrays`.
  SquareSum(Device& device, std::int64_t arrays)
      : device_(&device), sums_(device.allocate_report<double>(arrays)) {}

  void add(const double* values, std::int64_t count) {
    device_->run(SumSquares{values, count, next()});
  }
  /// For an operation that reports such a sum itself.
  double* next() { return sums_.data() + count_++; }
  /// Waits for the device.
  [[nodiscard]] double total() const;

 private:
  Device* device_;
  Buffer<double> sums_;
  std::int64_t count_ = 0;
};

/// The cost of a state at a level. It takes little memory, whatever the graph's size.
double cost_of(Graph& graph, std::int32_t level, const State& state);

/// That of the factors whose variables are all fixed.
double constant_cost_of(Graph& graph, std::int32_t level);

/// As alidade_graph_read_residuals().
void read_residuals(Graph& graph, alidade_factor_set set, const alidade_array* residuals,
                    const alidade_array* chi2);

}  // namespace alidade::host
