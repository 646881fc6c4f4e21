#pragma once

#include "host/graph/evaluator.hpp"

namespace alidade::host {

/// Queues a prior's residuals at a state.
Buffer<double> evaluate_prior(Graph& graph, const Prior& prior, const State& state);

/// A prior's residuals, and its Jacobian and Hessian by a step, at a state. Calls only queue their
/// work. `columns` takes the prior's columns to a longer vector's, or to -1.
class PriorModel {
 public:
  PriorModel(const Evaluator& evaluator, const Prior& prior, const State& state);

  /// Adds -J' rows and the diagonal of J'J.
  void add_descent(const double* rows, const std::int32_t* columns, double* descent,
                   double* diagonal) const;
  /// rows += J x
  void add_image(const double* x, const std::int32_t* columns, double* rows) const;
  /// y += J'J x
  void add_product(const void* x, Precision precision, const std::int32_t* columns,
                   double* y) const;

  [[nodiscard]] const Prior& prior() const { return *prior_; }
  [[nodiscard]] const double* residuals() const { return residuals_.data(); }
  [[nodiscard]] const double* jacobian() const { return jacobian_.data(); }
  [[nodiscard]] const double* hessian() const { return hessian_.data(); }

 private:
  Device* device_;
  const Prior* prior_;
  Buffer<double> residuals_, jacobian_, hessian_;
};

}  // namespace alidade::host
