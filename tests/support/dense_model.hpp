// The reference for an affine graph: the headers' definitions, in dense matrices.
#pragma once

#include "tests/support/affine_graph.hpp"

namespace alidade::test {

Eigen::VectorXd residual_of(const AffineGraph& problem, const AffineGraph::Factor& factor,
                            const Eigen::VectorXd& state);
double cost_of(const AffineGraph& problem, const Eigen::VectorXd& state, int level = 0);

/// The x that solves a positive definite system.
RowMatrix solved(const RowMatrix& square, const RowMatrix& right);

/// A symmetric matrix's eigenvalues above `least`, each with its vector as a row.
struct Spectrum {
  Spectrum(const RowMatrix& symmetric, double least);

  /// Each row times its value to that power.
  [[nodiscard]] RowMatrix rows(double power) const;

  Eigen::VectorXd values;
  RowMatrix vectors;
};

/// As model.h has it.
class DenseModel {
 public:
  DenseModel(const AffineGraph& problem, const Eigen::VectorXd& state, int level = 0);

  /// J columns, and J'P rows.
  [[nodiscard]] Eigen::VectorXd multiply(const Eigen::VectorXd& columns) const;
  [[nodiscard]] Eigen::VectorXd multiply_transposed(const Eigen::VectorXd& rows) const;

  /// J'PJ + damping D. D is the diagonal of J'PJ, clamped; but where a variable is in two slots of
  /// one factor, its columns count apart.
  [[nodiscard]] RowMatrix damped(double damping) const;
  [[nodiscard]] Eigen::VectorXd step(double damping) const;

  /// As blocks.h has them. The covariance is for graphs without a defect.
  [[nodiscard]] int unknowns() const { return static_cast<int>(free_.size()); }
  [[nodiscard]] int rank_defect() const;
  [[nodiscard]] RowMatrix covariance() const;

  Eigen::Index rows = 0;
  Eigen::VectorXd gradient;
  RowMatrix hessian;
  /// For each column, whether a factor in use touches it.
  std::vector<bool> used;

 private:
  struct Term {
    Eigen::Index first_row;
    std::vector<int> columns;
    RowMatrix jacobian, weighted;  // J and P J
  };

  std::vector<Term> terms_;
  Eigen::VectorXd weights_;
  std::vector<AffineGraph::Coordinate> coordinates_;
  std::vector<int> free_;
};

/// The state of least cost within the bounds, for convex losses.
Eigen::VectorXd minimum_of(const AffineGraph& problem, int level = 0);

}  // namespace alidade::test
