// Square roots of information matrices. A thread owns one matrix, and works where it lies.
#pragma once

#include <cstdint>

#include <alidade/kernel/scratch.hpp>

#include "host/backend/graph_operations.hpp"

namespace alidade::host::kernels {

/// A square matrix stored by rows.
struct SquareView {
  double* entries;
  int size;

  ALIDADE_FN double& operator()(int row, int column) const { return entries[row * size + column]; }
  /// Turns each column's entries in rows p and q by the angle of that cosine and sine.
  ALIDADE_FN void turn_rows(int p, int q, double cosine, double sine) const {
    for (int k = 0; k < size; ++k) turn((*this)(p, k), (*this)(q, k), cosine, sine);
  }
  ALIDADE_FN void turn_columns(int p, int q, double cosine, double sine) const {
    for (int k = 0; k < size; ++k) turn((*this)(k, p), (*this)(k, q), cosine, sine);
  }

 private:
  ALIDADE_FN static void turn(double& a, double& b, double cosine, double sine) {
    const double first = cosine * a - sine * b;
    b = sine * a + cosine * b;
    a = first;
  }
};

/// Cholesky's factorisation. A row of zeros is no obstacle.
ALIDADE_FN bool factorise_upper(const SquareView& matrix, const SquareView& root) {
  constexpr double kLeastPivotShare = 1e-14;
  for (int row = 0; row < matrix.size; ++row) {
    for (int column = 0; column < matrix.size; ++column) {
      double rest = column < row ? 0 : matrix(row, column);
      for (int k = 0; k < row && column >= row; ++k) rest -= root(k, row) * root(k, column);
      if (column == row) {
        if (rest < kLeastPivotShare * fabs(matrix(row, row))) return false;
        rest = sqrt(rest);
      } else if (rest != 0) {
        if (root(row, row) == 0) return false;
        rest /= root(row, row);
      }
      root(row, column) = rest;
    }
  }
  return true;
}

/// Jacobi's method: leaves the eigenvalues on the diagonal, and the vectors as rows of `vectors`.
ALIDADE_FN void diagonalise(const SquareView& matrix, const SquareView& vectors) {
  constexpr int kMostSweeps = 30;
  const int size = matrix.size;
  for (int k = 0; k < size * size; ++k) vectors.entries[k] = k % (size + 1) == 0 ? 1 : 0;
  bool turned = true;
  for (int sweep = 0; sweep < kMostSweeps && turned; ++sweep) {
    turned = false;
    for (int p = 0; p < size; ++p) {
      for (int q = p + 1; q < size; ++q) {
        if (matrix(p, q) * matrix(p, q) <= 1e-32 * fabs(matrix(p, p) * matrix(q, q))) continue;
        const double spread = (matrix(q, q) - matrix(p, p)) / (2 * matrix(p, q));
        const double tangent = copysign(1.0, spread) / (fabs(spread) + sqrt(spread * spread + 1));
        const double cosine = 1 / sqrt(tangent * tangent + 1);
        matrix.turn_rows(p, q, cosine, tangent * cosine);
        matrix.turn_columns(p, q, cosine, tangent * cosine);
        vectors.turn_rows(p, q, cosine, tangent * cosine);
        matrix(p, q) = matrix(q, p) = 0;
        turned = true;
      }
    }
  }
}

/// The root of the nearest semidefinite matrix. Returns whether that is further than rounding.
ALIDADE_FN bool project(const SquareView& matrix, const SquareView& root) {
  diagonalise(matrix, root);
  double least = 0;
  double most = 0;
  for (int row = 0; row < matrix.size; ++row) {
    least = fmin(least, matrix(row, row));
    most = fmax(most, matrix(row, row));
    const double scale = sqrt(fmax(matrix(row, row), 0.0));
    for (int k = 0; k < matrix.size; ++k) root(row, k) *= scale;
  }
  for (int p = 0; p < matrix.size; ++p) {
    for (int q = p + 1; q < matrix.size; ++q) {
      if (root(q, p) == 0) continue;
      const double length = hypot(root(p, p), root(q, p));
      root.turn_rows(p, q, root(p, p) / length, -root(q, p) / length);
      root(q, p) = 0;
    }
  }
  return least < -1e-12 * most;
}

struct FindRoot {
  /// An inverse that was taken in float is symmetric to about 1e-5. A triangle is far off.
  static constexpr double kMostAsymmetry = 1e-3;
  FindRoots job;
  double* matrices;

  [[nodiscard]] ALIDADE_FN double entry(const double* given, int row, int column) const {
    if (job.columns == job.rows * job.rows) return given[row * job.rows + column];
    if (job.columns <= job.rows) return row == column ? given[job.columns == 1 ? 0 : row] : 0;
    const int upper = row < column ? row : column;
    return given[upper * (2 * job.rows - upper - 1) / 2 + row + column - upper];
  }

  ALIDADE_FN InformationFaults operator()(std::int64_t i) const {
    const Lowest here{static_cast<std::int32_t>(i)};
    const double* given = job.information + i * job.columns;
    const SquareView matrix{matrices + i * job.rows * job.rows, job.rows};
    for (int row = 0; row < job.rows; ++row) {
      for (int column = 0; column <= row; ++column) {
        const double below = entry(given, row, column);
        const double above = entry(given, column, row);
        if (!isfinite(below * below + above * above)) return {here, {}};
        const double scale = fabs(entry(given, row, row) * entry(given, column, column));
        if (below != above && fabs(below - above) > kMostAsymmetry * sqrt(scale)) return {{}, here};
        matrix(row, column) = matrix(column, row) = (below + above) / 2;
      }
    }
    const SquareView root{job.roots + i * job.rows * job.rows, job.rows};
    return {{}, {}, !factorise_upper(matrix, root) && project(matrix, root) ? 1 : 0};
  }
};

template <class Executor>
void run(const Executor& executor, const FindRoots& job) {
  const std::int64_t entries = std::int64_t{job.count} * job.rows * job.rows;
  executor.reduce(job.count, FindRoot{job, kernel::scratch<double>(executor.host(), entries)},
                  job.report);
}

}  // namespace alidade::host::kernels
