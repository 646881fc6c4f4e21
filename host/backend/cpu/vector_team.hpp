// A thread's arithmetic for kernels/substitution.hpp.
#pragma once

#include "host/backend/cpu/thread_team.hpp"
#include "host/backend/kernels/row.hpp"
#include "host/backend/kernels/substitution.hpp"

namespace alidade::host {

class VectorTeam : public ThreadTeam {
 public:
  using Window = kernels::Window;
  using Matrix = kernels::Columns<const double>;

  template <class Term>
  void start(const Window& window, const Matrix& /*panel*/, const Term& term) {
    for (int k = 0; k < window.rows; ++k) sums_[k] = k < window.pivots ? term(k) : 0;
  }

  template <class CarryAt, class Await>
  void gather(int count, const CarryAt& carry_at, const Await& await) {
    await();
    for (int k = 0; k < count; ++k) {
      for (auto [from, rows] = carry_at(k); rows != 0; rows &= rows - 1) {
        sums_[std::countr_zero(rows)] += *from++;
      }
    }
  }

  void subtract(const Window& window, const Matrix& a, const double* x, int depth) {
    for (int k = 0; k < depth; ++k) subtract_column(&a(0, k), x[k], 0, window.rows);
  }

  template <class Store>
  void solve_lower(const Window& window, const Matrix& panel, const Store& store) {
    for (int c = 0; c < window.pivots; ++c) {
      const double* column = &panel(window.row, window.column + c);
      sums_[c] *= column[c];
      // Vectors keep their places from column to column, so that loads meet whole stores.
      const int aligned = std::min((c + kLanes) / kLanes * kLanes, window.rows);
      for (int r = c + 1; r < aligned; ++r) sums_[r] -= column[r] * sums_[c];
      subtract_column(column, sums_[c], aligned, window.rows);
    }
    for (int k = 0; k < window.rows; ++k) store(k, sums_[k]);
  }

  template <class EntryAt>
  void subtract_transposed(const Window& window, const Matrix& a, int rows, const EntryAt& x_at) {
    constexpr int kBatch = 4 * kTile;
    double x[kBatch];
    for (int first = 0; first < rows; first += kBatch) {
      const int count = std::min(kBatch, rows - first);
      for (int k = 0; k < count; ++k) x[k] = *x_at(first + k);
      for (int c = 0; c < window.pivots; ++c) sums_[c] -= dot(&a(first, c), x, count);
    }
  }

  template <class Store>
  void solve_upper(const Window& window, const Matrix& panel, const double* y, const Store& store) {
    const Matrix corner = panel.from(window.column, window.column);
    for (int c = window.pivots - 1; c >= 0; --c) {
      // The newest unknowns come last and one by one, so that the rest need not wait for them.
      const int near = std::min(c + 1 + kLanes, window.pivots);
      double sum = y[c] + sums_[c] - dot(&corner(near, c), sums_ + near, window.pivots - near);
      for (int r = near - 1; r > c; --r) sum -= corner(r, c) * sums_[r];
      sums_[c] = sum * corner(c, c);
      store(c, sums_[c]);
    }
  }

 private:
  static constexpr int kLanes = 4;
  using Piece = kernels::Row<double, kLanes>;

  void subtract_column(const double* column, double scale, int row, int end) {
    for (; row + kLanes <= end; row += kLanes) {
      const Piece sum = Piece::load(sums_ + row) + Piece::load(column + row) * -scale;
      memcpy(sums_ + row, &sum.head, sizeof sum.head);
    }
    for (int k = 0; k < kLanes - 1 && row + k < end; ++k) sums_[row + k] -= column[row + k] * scale;
  }

  static double dot(const double* a, const double* b, int count) {
    Piece sums{};
    int k = 0;
    for (; k + kLanes <= count; k += kLanes) sums += Piece::load(a + k) * Piece::load(b + k);
    double rest = 0;
    for (int i = 0; i < kLanes - 1 && k + i < count; ++i) rest += a[k + i] * b[k + i];
    return sums.sum() + rest;
  }

  alignas(64) double sums_[kTile];
};

}  // namespace alidade::host
