#pragma once

#include <functional>

#include "host/linear/plan.hpp"

namespace alidade::host {

/// A linearization as a matrix whose columns are those of a whole step. Calls only queue their work
/// unless they return a number.
class Jacobian {
 public:
  Jacobian(Graph& graph, Plan& plan, Linearization& linearization)
      : graph_(&graph), plan_(&plan), linearization_(&linearization) {}

  /// Writes -J'r and the diagonal of J'J.
  void find_descent(double* descent, double* diagonal) const;
  /// The squared length of J x.
  [[nodiscard]] double curvature(const double* x) const;

  /// Calls `visit` for each range of factors, with its blocks at hand for the calls below.
  void for_each_range(const std::function<void(const FactorPlan&)>& visit) const;
  /// Adds -J' rows and the diagonal of J'J.
  void add_descent(const FactorPlan& factors, double* rows, double* descent,
                   double* diagonal) const;
  /// As ApplyJacobian.
  void apply(const FactorPlan& factors, const double* x, double* image, double* report) const;
  /// Adds J'J's blocks for these pairs of variables of two sets.
  void add_blocks(const FactorPlan& factors, alidade_variable_set row_set,
                  alidade_variable_set column_set, SumChosenBlocks job) const;

 private:
  [[nodiscard]] KeptSlot slot_of(const FactorPlan& factors, int slot) const;

  Graph* graph_;
  Plan* plan_;
  Linearization* linearization_;
};

}  // namespace alidade::host
