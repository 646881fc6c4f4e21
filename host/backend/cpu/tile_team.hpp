// A thread's arithmetic for kernels/factorisation.hpp. Tiles are packed with zeros around them, so
// that whole vectors can be used.
#pragma once

#include <limits>

#include "host/backend/cpu/thread_team.hpp"
#include "host/backend/cpu/tile_product.hpp"
#include "host/backend/kernels/row.hpp"

namespace alidade::host {

class TileTeam : public ThreadTeam {
 public:
  using Window = kernels::Window;
  using Matrix = kernels::Columns<const double>;

  void load(const Window& window, const kernels::Columns<double>& panel) {
    if (window.pivots > 0) {
      pack(panel.from(window.row, window.column), window.rows, window.pivots, tile_);
    }
    for (int c = window.pivots; c < round_up(window.columns, kProductColumns); ++c) {
      for (int r = 0; r < window.rows; r += kLanes) put(&tile_[c][r], Vector{});
      put(&tile_[c][round_up(window.rows, kProductRows) - kLanes], Vector{});
    }
  }

  template <class Term>
  void add_diagonal(const Window& window, const Term& term) {
    for (int k = 0; k < window.pivots; ++k) tile_[k][k] += term(k);
  }

  template <class SourceAt, class Await>
  void gather(const Window& window, int count, const SourceAt& source_at, const Await& await) {
    await();
    for (int k = 0; k < count; ++k) add(source_at(k), window.diagonal());
  }

  void subtract_product(const Window& window, const Matrix& a, const Matrix& b, int depth) {
    for (int k = 0; k < depth; k += kTile) {
      const int some = std::min(kTile, depth - k);
      pack(a.from(0, k), window.rows, some, left_);
      if (!window.diagonal()) pack(b.from(0, k), window.columns, some, right_);
      subtract({tile_[0], left_[0], window.diagonal() ? left_[0] : right_[0], window.rows,
                window.columns, some, window.diagonal()});
    }
  }

  void factorise(const Window& window, std::int32_t* failed) {
    if (!eliminate(window, tile_)) std::atomic_ref(*failed).store(1, std::memory_order_relaxed);
  }

  void divide(const Window& window, const Matrix& corner) {
    pack(corner, window.columns, window.pivots, right_);
    eliminate(window, right_);
  }

  /// Of a diagonal tile, only the lower triangle.
  template <class Destination>
  void store(const Window& window, int columns, const Destination& destination) const {
    for (int c = 0; c < columns; ++c) {
      const int first = window.diagonal() ? c : 0;
      double* to = destination(c);
      for_each_piece(first, window.rows,
                     [&](int r, auto piece) { put(to + r, get(&tile_[c][r], piece)); });
    }
  }

 private:
  static constexpr int kLanes = 4;
  using Vector = kernels::Lanes<double, kLanes>;
  using Packed = double[kTile][kTilePitch];

  static int round_up(int count, int step) { return tiles_over(count, step) * step; }

  template <class Piece = Vector>
  static Piece get(const double* from, Piece piece = Piece{}) {
    memcpy(&piece, from, sizeof piece);
    return piece;
  }
  template <class Piece>
  static void put(double* to, const Piece& piece) {
    memcpy(to, &piece, sizeof piece);
  }

  /// Covers a range exactly, with `visit(start, a value of the piece's type)`.
  template <class Visit>
  static void for_each_piece(int begin, int end, const Visit& visit) {
    for (; begin + kLanes <= end; begin += kLanes) visit(begin, Vector{});
    if (begin + 2 <= end) {
      visit(begin, kernels::Lanes<double, 2>{});
      begin += 2;
    }
    if (begin < end) visit(begin, 0.0);
  }

  static void pack(const Matrix& from, int rows, int columns, Packed& to) {
    const int last = round_up(rows, kProductRows) - kProductRows;
    for (int c = 0; c < columns; ++c) {
      const double* column = &from(0, c);
      if (rows == kTile) {
        ALIDADE_UNROLL
        for (int r = 0; r < kTile; r += kLanes) put(&to[c][r], get(column + r));
        continue;
      }
      put(&to[c][last], Vector{});
      put(&to[c][last + kLanes], Vector{});
      for_each_piece(0, rows, [&](int r, auto piece) { put(&to[c][r], get(column + r, piece)); });
    }
  }

  /// Goes by runs of rows, so that each inner loop has the same length for every column.
  void add(const kernels::Source& source, bool diagonal) {
    int first = 0;
    for (std::uint64_t rows = source.row_mask; rows != 0;) {
      const int row = std::countr_zero(rows);
      const int length = std::countr_one(rows >> row);
      const std::uint64_t later = rows & (rows + (std::uint64_t{1} << row));
      int j = 0;
      for (std::uint64_t columns = source.column_mask & ~(diagonal ? later : 0); columns != 0;
           columns &= columns - 1, ++j) {
        const int column = std::countr_zero(columns);
        const int skipped = diagonal ? std::max(column - row, 0) : 0;
        add_run(source, first, j, skipped, length, &tile_[column][row]);
      }
      first += length;
      rows = later;
    }
  }

  static void add_run(const kernels::Source& source, int first, int column, int begin, int end,
                      double* to) {
    if (source.depth == 0) {
      const double* from = &source.rows(first, column);
      for_each_piece(begin, end, [&](int r, auto piece) {
        put(to + r, get(to + r, piece) + get(from + r, piece));
      });
      return;
    }
    for_each_piece(begin, end, [&](int r, auto piece) {
      auto sum = get(to + r, piece);
      for (int k = 0; k < source.depth; ++k) {
        sum -= get(&source.rows(first + r, k), piece) *
               source.columns[column + k * source.rows.leading];
      }
      put(to + r, sum);
    });
  }

  /// Eliminates the pivots from the tile, given the diagonal tile's factor, which may be the tile
  /// itself and is then made on the way. Returns whether the pivots so made were sound.
  bool eliminate(const Window& window, const Packed& factor) {
    bool sound = true;
    int c = 0;
    for (; c < window.pivots; c += kProductColumns) {
      const int top = window.diagonal() ? c / kProductRows * kProductRows : 0;
      if (c > 0) {
        subtract({&tile_[c][top], &tile_[0][top], &factor[0][c], window.rows - top, kProductColumns,
                  c, false});
      }
      const int pivots = std::min(kProductColumns, window.pivots - c);
      if (window.diagonal()) sound &= factorise_corner(c, pivots);
      divide_columns(factor, c, pivots, window.diagonal() ? c + kProductColumns : 0, window.rows);
    }
    if (c < window.columns) {
      const int top = window.diagonal() ? c / kProductRows * kProductRows : 0;
      subtract({&tile_[c][top], &tile_[0][top], &factor[0][c], window.rows - top,
                window.columns - c, window.pivots, window.diagonal()});
    }
    return sound;
  }

  bool factorise_corner(int first, int pivots) {
    bool sound = true;
    ALIDADE_UNROLL
    for (int j = 0; j < kProductColumns; ++j) {
      if (j == pivots) break;
      double* column = &tile_[first + j][first];
      const double pivot = column[j];
      sound &= pivot >= std::numeric_limits<double>::min() &&
               pivot <= std::numeric_limits<double>::max();
      // The next pivot waits for this quotient alone, and not for the root.
      const double inverse = 1 / pivot;
      column[j] = sqrt(pivot) * inverse;
      ALIDADE_UNROLL
      for (int c = j + 1; c < kProductColumns; ++c) {
        ALIDADE_UNROLL
        for (int r = c; r < kProductColumns; ++r) {
          tile_[first + c][first + r] -= column[r] * (column[c] * inverse);
        }
        column[c] *= column[j];
      }
    }
    return sound;
  }

  void divide_columns(const Packed& factor, int first, int pivots, int top, int rows) {
    for (int r = top; r < rows; r += kLanes) {
      Vector columns[kProductColumns];
      ALIDADE_UNROLL
      for (int c = 0; c < kProductColumns; ++c) columns[c] = get(&tile_[first + c][r]);
      ALIDADE_UNROLL
      for (int j = 0; j < kProductColumns; ++j) {
        if (j == pivots) break;
        const double* multipliers = &factor[first + j][first];
        columns[j] *= multipliers[j];
        ALIDADE_UNROLL
        for (int c = j + 1; c < kProductColumns; ++c) columns[c] -= columns[j] * multipliers[c];
      }
      ALIDADE_UNROLL
      for (int c = 0; c < kProductColumns; ++c) put(&tile_[first + c][r], columns[c]);
    }
  }

  alignas(64) Packed tile_, left_, right_;
};

}  // namespace alidade::host
