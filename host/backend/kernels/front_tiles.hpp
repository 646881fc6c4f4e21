// What the factorisation and the substitutions share. Both are written for a *team*, which is one
// thread on the CPU and one block on CUDA. A team holds a tile or a piece of a vector, does the
// arithmetic on it, and has these for keeping order:
//   draw(counter)        the counter's value, which it raises
//   await(a, b, least)   waits until both counters reach `least`, and returns the lower
//   signal(a, b)         raises each counter that is not null, once the team's stores are visible
#pragma once

#include <cstdint>

#include "host/backend/cholesky_operations.hpp"

namespace alidade::host::kernels {

ALIDADE_FN int lesser(int a, int b) { return a < b ? a : b; }

/// Where a tile lies in its front.
struct Window {
  int row, rows, column, columns;
  int pivots;  ///< Its leading columns that are pivots.

  ALIDADE_FN Window(const Front& front, const Tile& tile, int size)
      : row(tile.row * size),
        rows(lesser(size, front.rows - row)),
        column(tile.column * size),
        columns(lesser(size, front.rows - column)),
        pivots(front.pivots > column ? lesser(size, front.pivots - column) : 0) {}

  [[nodiscard]] ALIDADE_FN bool diagonal() const { return row == column; }
};

/// Part of a matrix that is stored by columns.
template <class T>
struct Columns {
  T* corner;
  std::int64_t leading;

  ALIDADE_FN T& operator()(int row, int column) const { return corner[row + column * leading]; }
  [[nodiscard]] ALIDADE_FN Columns<const T> from(int row, int column) const {
    return {&(*this)(row, column), leading};
  }
};

/// A contribution's numbers. If `depth` is 0 they are `rows` itself; else they are minus the
/// product of that many columns of `rows` with the transpose of those at `columns`.
struct Source {
  Columns<const double> rows;
  const double* columns;
  std::uint64_t row_mask, column_mask;
  int depth;
};

struct TileRange {
  std::int32_t begin, end;
};

ALIDADE_FN TileRange tiles_of(const Schedule& schedule, std::int32_t ticket) {
  if (schedule.ticket_starts == nullptr) return {ticket, ticket + 1};
  return {schedule.ticket_starts[ticket], schedule.ticket_starts[ticket + 1]};
}

ALIDADE_FN std::int32_t column_of(const Fronts& tree, std::int32_t rank) {
  return tree.column_of_rank != nullptr ? tree.column_of_rank[rank] : rank;
}

}  // namespace alidade::host::kernels
