#include "host/graph/quadratic.hpp"

#include <numeric>
#include <queue>
#include <utility>

namespace alidade::host {
namespace {

using Eigen::Index;
using Matrix = Quadratic::Matrix;

/// A pivot below this share of its first diagonal entry is rounding. Sums of a few thousand terms
/// leave about 1e-14.
constexpr double kLeastPivotShare = 1e-12;

/// Cholesky's factorisation with the largest pivot first, which stops at the rank. `rows` is square
/// on the left and may go on to the right; the result R has R'R equal to the square, and R' times
/// its own right part equal to that.
Matrix root_rows(const Matrix& rows, const Eigen::VectorXd& scale) {
  const Index size = rows.rows();
  const Eigen::ArrayXd inverse = (scale.array() > 0).select(scale.array().inverse(), 0);
  Eigen::ArrayXd left = rows.diagonal();
  Eigen::ArrayXd open = Eigen::ArrayXd::Ones(rows.cols());
  Matrix root(size, rows.cols());
  Index rank = 0;
  for (Index pivot = 0; rank < size && (left * inverse).maxCoeff(&pivot) > kLeastPivotShare;
       ++rank) {
    root.row(rank) = rows.row(pivot) - root.col(pivot).head(rank).transpose() * root.topRows(rank);
    root.row(rank).array() *= open.transpose() / std::sqrt(left[pivot]);
    left -= root.row(rank).head(size).transpose().array().square();
    left[pivot] = open[pivot] = 0;
  }
  return root.topRows(rank);
}

Matrix gram(const Matrix& rows) {
  Matrix product = Matrix::Zero(rows.cols(), rows.cols());
  product.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
  return product.selfadjointView<Eigen::Lower>();
}

}  // namespace

void Quadratic::add_block(int size) {
  blocks_.push_back({Eigen::VectorXd::Zero(size), Eigen::VectorXd::Zero(size), {}});
}

Matrix& Quadratic::entry(int row, int column) {
  Matrix& block = blocks_[row].row[column];
  if (block.size() == 0) {
    block.setZero(blocks_[row].gradient.size(), blocks_[column].gradient.size());
    blocks_[column].row.try_emplace(row);
  }
  return block;
}

void Quadratic::add_factor(std::span<const Term> terms, const View& residual) {
  for (const auto& [row, left] : terms) {
    blocks_[row].gradient += left.transpose().lazyProduct(residual);
    blocks_[row].scale += left.colwise().squaredNorm().transpose();
    for (const auto& [column, right] : terms) {
      if (column <= row) entry(row, column) += left.transpose().lazyProduct(right);
    }
  }
}

void Quadratic::add_blocks(std::span<const int> blocks, const View& hessian,
                           const Eigen::VectorXd& gradient, double sign) {
  Index top = 0;
  for (const int row : blocks) {
    const Index height = blocks_[row].gradient.size();
    blocks_[row].gradient += sign * gradient.segment(top, height);
    if (sign > 0) blocks_[row].scale += hessian.diagonal().segment(top, height);
    Index left = 0;
    for (const int column : blocks) {
      const Index width = blocks_[column].gradient.size();
      if (column <= row) entry(row, column) += sign * hessian.block(top, left, height, width);
      left += width;
    }
    top += height;
  }
}

void Quadratic::add_dense(std::span<const int> blocks, const View& hessian,
                          const Eigen::VectorXd& gradient) {
  add_blocks(blocks, hessian, gradient, 1);
}

Eigen::VectorXd Quadratic::joined(std::span<const int> blocks,
                                  Eigen::VectorXd Block::* part) const {
  std::vector<double> values;
  for (const int block : blocks) {
    values.insert(values.end(), (blocks_[block].*part).begin(), (blocks_[block].*part).end());
  }
  return Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values));
}

/// With the rows' gradient as one more column.
Matrix Quadratic::dense(std::span<const int> rows, std::span<const int> columns) const {
  const Eigen::VectorXd gradient = joined(rows, &Block::gradient);
  Matrix matrix = Matrix::Zero(gradient.size(), joined(columns, &Block::gradient).size() + 1);
  matrix.rightCols(1) = gradient;
  Index top = 0;
  for (const int row : rows) {
    const Index height = blocks_[row].gradient.size();
    Index left = 0;
    for (const int column : columns) {
      auto to = matrix.block(top, left, height, blocks_[column].gradient.size());
      left += to.cols();
      if (!blocks_[row].row.contains(column)) continue;
      if (column <= row) {
        to = blocks_[row].row.at(column);
      } else {
        to = blocks_[column].row.at(row).transpose();
      }
    }
    top += height;
  }
  return matrix;
}

/// Returns its neighbours.
std::vector<int> Quadratic::eliminate(int block) {
  std::vector<int> columns{block};
  for (const auto& [other, values] : blocks_[block].row) {
    if (other != block) columns.push_back(other);
  }
  const Matrix root = root_rows(dense({&block, 1}, columns), blocks_[block].scale);
  const Index size = blocks_[block].scale.size();
  const Matrix coupling = root.middleCols(size, root.cols() - size - 1);
  columns.erase(columns.begin());
  if (coupling.size() > 0) {
    const Matrix hessian = gram(coupling);
    add_blocks(columns, View(hessian.data(), hessian.rows(), hessian.cols()),
               coupling.transpose() * root.rightCols(1), -1);
  }
  for (const int other : columns) blocks_[other].row.erase(block);
  blocks_[block].row.clear();
  return columns;
}

void Quadratic::eliminate(std::span<const int> blocks) {
  using Entry = std::pair<std::size_t, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  std::vector<bool> waiting(blocks_.size());
  for (const int block : blocks) {
    waiting[block] = true;
    queue.emplace(blocks_[block].row.size(), block);
  }
  while (!queue.empty()) {
    const auto [neighbours, block] = queue.top();
    queue.pop();
    if (!waiting[block] || neighbours != blocks_[block].row.size()) continue;
    waiting[block] = false;
    for (const int other : eliminate(block)) {
      if (waiting[other]) queue.emplace(blocks_[other].row.size(), other);
    }
  }
}

Quadratic::Root Quadratic::root(std::span<const int> blocks) const {
  const Matrix rows = root_rows(dense(blocks, blocks), joined(blocks, &Block::scale));
  Root made{rows.leftCols(rows.cols() - 1), {}, rows.rightCols(1)};
  if (rows.rows() > 0) made.hessian = gram(made.jacobian);
  return made;
}

}  // namespace alidade::host
