#include "tests/support/affine_graph.hpp"

#include <cmath>
#include <utility>

#include <Eigen/Cholesky>

namespace alidade::test {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Calls `visit(columns, a, residual)` for each factor at `state`.
template <class FactorSets, class Visit>
void for_each_factor(const FactorSets& sets, const std::vector<double>& state, const Visit& visit) {
  for (const auto& set : sets) {
    const Eigen::Index rows = set.shape.rows;
    for (Eigen::Index i = 0; i < set.shape.count; ++i) {
      const int* columns = &set.columns[i * set.width];
      const Eigen::Map<const RowMajor> a(&set.a[i * rows * set.width], rows, set.width);
      Eigen::VectorXd residual = -Eigen::Map<const Eigen::VectorXd>(&set.b[i * rows], rows);
      for (int k = 0; k < set.width; ++k) residual += a.col(k) * state[columns[k]];
      visit(columns, a, residual);
    }
  }
}

}  // namespace

AffineGraph::AffineGraph(std::vector<Variables> variables, const std::vector<Factors>& factors,
                         std::uint64_t seed)
    : variables_(std::move(variables)), random_(seed) {
  for (const Variables& set : variables_) {
    first_column_.push_back(static_cast<int>(start_.size()));
    for (int k = 0; k < set.count * set.size; ++k) start_.push_back(random_.normal());
  }
  for (const Factors& shape : factors) {
    FactorData& data = factors_.emplace_back();
    data.shape = shape;
    data.type = "affine." + std::to_string(shape.rows);
    for (const auto set : shape.sets) {
      data.type += "." + std::to_string(variables_[set].size);
      data.width += variables_[set].size;
    }
    for (int i = 0; i < shape.count; ++i) {
      for (const auto set : shape.sets) {
        const auto [count, size] = variables_[set];
        const int index = static_cast<int>(std::pow(random_.uniform(), 2) * count);
        data.variables.push_back(index);
        for (int k = 0; k < size; ++k) {
          data.columns.push_back(first_column_[set] + index * size + k);
        }
      }
      for (int k = 0; k < shape.rows * data.width; ++k) data.a.push_back(random_.normal());
      for (int k = 0; k < shape.rows; ++k) data.b.push_back(random_.normal());
    }
  }
}

void AffineGraph::vary_units(double decades) {
  std::vector<double> units;
  for (double& value : start_) {
    units.push_back(std::pow(10, decades * (2 * random_.uniform() - 1)));
    value /= units.back();
  }
  for (FactorData& set : factors_) {
    const std::size_t width = set.width;
    for (std::size_t k = 0; k < set.a.size(); ++k) {
      set.a[k] *= units[set.columns[k / (width * set.shape.rows) * width + k % width]];
    }
  }
}

Graph AffineGraph::make_graph(Context& context) const {
  Graph graph(context);
  for (std::size_t set = 0; set < variables_.size(); ++set) {
    graph.add_variables(
        matrix(start_.data() + first_column_[set], variables_[set].count, variables_[set].size));
  }
  for (const FactorData& set : factors_) {
    graph.add_factors(set.type.c_str(), set.shape.sets,
                      matrix(set.variables, std::ssize(set.shape.sets)),
                      {{"a", matrix(set.a, std::int64_t{set.shape.rows} * set.width)},
                       {"b", matrix(set.b, set.shape.rows)}});
  }
  return graph;
}

std::vector<double> AffineGraph::state_of(const Graph& graph) const {
  std::vector<double> state(start_.size());
  for (int set = 0; set < std::ssize(variables_); ++set) {
    graph.read_variables(set, matrix(state.data() + first_column_[set], variables_[set].count,
                                     variables_[set].size));
  }
  return state;
}

double AffineGraph::cost(const std::vector<double>& state) const {
  double squares = 0;
  for_each_factor(factors_, state, [&](const int*, const auto&, const Eigen::VectorXd& residual) {
    squares += residual.squaredNorm();
  });
  return squares / 2;
}

std::vector<double> AffineGraph::stepped(double damping) const {
  const auto size = std::ssize(start_);
  Eigen::MatrixXd hessian = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(size);
  Eigen::VectorXd gradient = Eigen::VectorXd::Zero(size);
  for_each_factor(factors_, start_, [&](const int* columns, const auto& a, const auto& residual) {
    for (int k = 0; k < a.cols(); ++k) {
      weights[columns[k]] += a.col(k).squaredNorm();
      gradient[columns[k]] += a.col(k).dot(residual);
      for (int l = 0; l < a.cols(); ++l) hessian(columns[k], columns[l]) += a.col(k).dot(a.col(l));
    }
  });
  hessian.diagonal() += (weights.array() > 0).select(damping * weights, 1);
  std::vector<double> state = start_;
  Eigen::Map<Eigen::VectorXd>(state.data(), size) -= hessian.llt().solve(gradient);
  return state;
}

}  // namespace alidade::test
