#include "tests/support/dense_model.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace alidade::test {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

struct Loss {
  double value, slope;
};

Loss loss_of(const AffineGraph::FactorSet& set, double chi2) {
  const double b = set.scale * set.scale;
  if (set.loss == "cauchy") return {b * std::log1p(chi2 / b), b / (b + chi2)};
  if (set.loss == "soft_l1") {
    return {2 * b * (std::sqrt(1 + chi2 / b) - 1), 1 / std::sqrt(1 + chi2 / b)};
  }
  if (set.loss == "huber" && chi2 > b) return {2 * std::sqrt(b * chi2) - b, std::sqrt(b / chi2)};
  return {chi2, 1};
}

bool in_use(const AffineGraph::Factor& factor, int level) {
  return !factor.removed && factor.level >= 0 && factor.level <= level;
}

RowMatrix part_of(const RowMatrix& square, const std::vector<int>& places) {
  return square(places, places);
}

/// Coordinate descent, which is slow and sure.
VectorXd minimise_in_box(const DenseModel& model, const std::vector<AffineGraph::Coordinate>& box,
                         VectorXd state) {
  VectorXd gradient = model.gradient;
  for (double gain = 1; gain > 1e-22;) {
    gain = 0;
    for (Index k = 0; k < state.size(); ++k) {
      const double curvature = model.hessian(k, k);
      if (curvature == 0) continue;
      const double to = std::clamp(state[k] - gradient[k] / curvature, box[k].lower, box[k].upper);
      gradient += (to - state[k]) * model.hessian.row(k).transpose();
      gain += curvature * std::pow(to - state[k], 2);
      state[k] = to;
    }
  }
  return state;
}

}  // namespace

VectorXd residual_of(const AffineGraph& problem, const AffineGraph::Factor& factor,
                     const VectorXd& state) {
  const VectorXd values = state(problem.columns(factor.variables));
  return factor.a.lazyProduct(values) - factor.b;
}

double cost_of(const AffineGraph& problem, const VectorXd& state, int level) {
  double sum = 0;
  for (const AffineGraph::FactorSet& set : problem.factor_sets) {
    for (const AffineGraph::Factor& factor : set.factors) {
      if (!in_use(factor, level)) continue;
      const VectorXd residual = residual_of(problem, factor, state);
      sum += loss_of(set, residual.dot(factor.information.lazyProduct(residual))).value;
    }
  }
  return sum / 2;
}

RowMatrix solved(const RowMatrix& square, const RowMatrix& right) {
  const Eigen::LLT<RowMatrix> factor(square);
  if (factor.info() != Eigen::Success) throw std::runtime_error("the reference is not definite");
  return factor.solve(right);
}

Spectrum::Spectrum(const RowMatrix& symmetric, double least) {
  if (symmetric.size() == 0) return;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> eigen(symmetric);
  const Index rank = (eigen.eigenvalues().array() > least).count();
  values = eigen.eigenvalues().tail(rank);
  vectors = eigen.eigenvectors().rightCols(rank).transpose();
}

RowMatrix Spectrum::rows(double power) const {
  return values.array().pow(power).matrix().asDiagonal() * vectors;
}

DenseModel::DenseModel(const AffineGraph& problem, const VectorXd& state, int level)
    : gradient(VectorXd::Zero(state.size())),
      hessian(RowMatrix::Zero(state.size(), state.size())),
      used(state.size()),
      weights_(VectorXd::Zero(state.size())),
      coordinates_(problem.coordinates()) {
  for (const AffineGraph::FactorSet& set : problem.factor_sets) {
    if (set.is_gone()) continue;
    for (const AffineGraph::Factor& factor : set.factors) {
      rows += set.rows;
      if (!in_use(factor, level)) continue;
      Term term{rows - set.rows, problem.columns(factor.variables), factor.a, {}};
      for (Index k = 0; k < factor.a.cols(); ++k) {
        used[term.columns[k]] = true;
        if (coordinates_[term.columns[k]].fixed) term.jacobian.col(k).setZero();
      }
      const VectorXd residual = residual_of(problem, factor, state);
      const double chi2 = residual.dot(factor.information.lazyProduct(residual));
      term.weighted = loss_of(set, chi2).slope * factor.information.lazyProduct(term.jacobian);
      const RowMatrix block = term.jacobian.transpose().lazyProduct(term.weighted);
      for (Index k = 0; k < block.rows(); ++k) {
        gradient[term.columns[k]] += term.weighted.col(k).dot(residual);
        weights_[term.columns[k]] += block(k, k);
        for (Index l = 0; l < block.cols(); ++l) {
          hessian(term.columns[k], term.columns[l]) += block(k, l);
        }
      }
      terms_.push_back(std::move(term));
    }
  }
  for (int k = 0; k < state.size(); ++k) {
    if (used[k] && !coordinates_[k].fixed) free_.push_back(k);
  }
}

VectorXd DenseModel::multiply(const VectorXd& columns) const {
  VectorXd image = VectorXd::Zero(rows);
  for (const Term& term : terms_) {
    const VectorXd values = columns(term.columns);
    image.segment(term.first_row, term.jacobian.rows()) = term.jacobian.lazyProduct(values);
  }
  return image;
}

VectorXd DenseModel::multiply_transposed(const VectorXd& row_vector) const {
  VectorXd image = VectorXd::Zero(gradient.size());
  for (const Term& term : terms_) {
    for (Index k = 0; k < term.weighted.cols(); ++k) {
      image[term.columns[k]] +=
          term.weighted.col(k).dot(row_vector.segment(term.first_row, term.weighted.rows()));
    }
  }
  return image;
}

RowMatrix DenseModel::damped(double damping) const {
  RowMatrix sum = hessian;
  sum.diagonal() += damping * weights_.cwiseMax(1e-6);
  return sum;
}

VectorXd DenseModel::step(double damping) const { return -solved(damped(damping), gradient); }

int DenseModel::rank_defect() const {
  return unknowns() - static_cast<int>(Spectrum(part_of(hessian, free_), 1e-9).values.size());
}

RowMatrix DenseModel::covariance() const {
  RowMatrix all = RowMatrix::Constant(gradient.size(), gradient.size(), NAN);
  all(free_, free_) = solved(part_of(hessian, free_), RowMatrix::Identity(unknowns(), unknowns()));
  for (Index k = 0; k < all.rows(); ++k) {
    if (!coordinates_[k].fixed) continue;
    all.row(k).setZero();
    all.col(k).setZero();
  }
  return all;
}

// With a loss, each model lies above the cost, so that its minimum is a step down.
VectorXd minimum_of(const AffineGraph& problem, int level) {
  const std::vector<AffineGraph::Coordinate> box = problem.coordinates();
  const bool bounded = std::ranges::any_of(
      box, [](const auto& side) { return std::isfinite(side.lower) || std::isfinite(side.upper); });
  VectorXd state = problem.start();
  for (double before = INFINITY;;) {
    const DenseModel model(problem, state, level);
    state = bounded ? minimise_in_box(model, box, state) : VectorXd(state + model.step(1e-11));
    const double after = cost_of(problem, state, level);
    if (!(before - after > 1e-11 * after + 1e-20)) return state;
    before = after;
  }
}

}  // namespace alidade::test
