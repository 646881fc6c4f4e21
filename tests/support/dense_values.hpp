// A graph's states and blocks as Eigen's matrices.
#pragma once

#include <Eigen/Core>
#include <alidade/client.hpp>

namespace alidade::test {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline alidade_array array_of(const Eigen::VectorXd& values) {
  return matrix(values.data(), values.size(), 1);
}
inline alidade_array array_of(const RowMatrix& values) {
  return matrix(values.data(), values.rows(), values.cols());
}

/// Infinite if the shapes differ, or if only one has NaN somewhere.
double largest_difference(const RowMatrix& a, const RowMatrix& b);

/// All of a graph's values, set after set.
Eigen::VectorXd state_of(const Graph& graph);
void write_state(Graph& graph, const Eigen::VectorXd& state);

/// The whole matrix over a step's coordinates, from one call of `ask` for all of its blocks.
RowMatrix assembled(const Graph& graph, const std::function<void(const std::vector<Blocks>&)>& ask);
RowMatrix covariance_of(Graph& graph, const Options& options = {});

}  // namespace alidade::test
