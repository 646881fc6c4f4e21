// The short ladder of block sizes that kernels are compiled for, and the loading of their blocks.
#pragma once

#include <cstdint>
#include <type_traits>

#include "host/backend/schur_operations.hpp"

namespace alidade::host::kernels {

/// On an exact rung the three sizes are the factor's own, and it has one kept variable. On an open
/// rung they are capacities: rows and kept columns are worked through in tiles, padded with zeros
/// in registers and never in memory, so any shape costs about the same for each entry.
template <bool Exact, int Rows, int Kept, int Eliminated>
struct Rung {
  static constexpr bool kExact = Exact;
  static constexpr int kRows = Rows;
  static constexpr int kKept = Kept;
  static constexpr int kEliminated = Eliminated;

  ALIDADE_FN static int rows(const Tracks& tracks) { return Exact ? Rows : tracks.rows; }
  ALIDADE_FN static int kept(const KeptSlot& slot) { return Exact ? Kept : slot.size; }
  ALIDADE_FN static int eliminated(const Tracks& tracks) {
    return Exact ? Eliminated : tracks.size;
  }
};

/// Calls `visit` with the best rung. A `kept` size of 0 asks for an open one.
template <class Visit>
void with_rung(int rows, int kept, int eliminated, const Visit& visit) {
  if (rows == 2 && kept == 9 && eliminated == 3) {
    visit(Rung<true, 2, 9, 3>{});
  } else if (rows == 2 && kept == 6 && eliminated == 3) {
    visit(Rung<true, 2, 6, 3>{});
  } else if (rows <= 2 && eliminated <= 3) {
    visit(Rung<false, 2, 4, 3>{});
  } else {
    visit(Rung<false, 4, 4, kMaxEliminatedSize>{});
  }
}

/// Calls `visit` with a float or a double.
template <class Visit>
void with_scalar(Precision precision, const Visit& visit) {
  if (precision == Precision::kFloat) {
    visit(float{});
  } else {
    visit(double{});
  }
}

/// Calls `visit` with an eliminated variable's size as a constant.
template <int Size = 1, class Visit>
void with_eliminated_size(int size, const Visit& visit) {
  if (size == Size) {
    visit(std::integral_constant<int, Size>{});
  } else if constexpr (Size < kMaxEliminatedSize) {
    with_eliminated_size<Size + 1>(size, visit);
  }
}

/// Part of one factor's Jacobian block, in registers.
template <class T, int Rows, int Columns>
struct Tile {
  T at[Rows][Columns];

  /// Loads the tile at (row, column) of the block of `factor`. Unless the tile is known to be
  /// `Inside` the block, what lies outside is zero.
  template <bool Inside, class Stored>
  ALIDADE_FN void load(const Stored* blocks, std::int64_t factor, int rows, int columns, int row,
                       int column) {
    const Stored* from = blocks + factor * (rows * columns) + (row * columns + column);
    ALIDADE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      ALIDADE_UNROLL
      for (int c = 0; c < Columns; ++c) {
        at[r][c] = Inside || (row + r < rows && column + c < columns) ? from[r * columns + c] : 0;
      }
    }
  }

  /// Loads a block of just this size, whose alignment then allows wide loads.
  template <class Stored>
  ALIDADE_FN void load_whole(const Stored* blocks, std::int64_t factor) {
    constexpr int kBytes = Rows * Columns * sizeof(Stored);
    constexpr int kAlignment = kBytes % 16 == 0 ? 16 : (kBytes % 8 == 0 ? 8 : 4);
    const void* block = __builtin_assume_aligned(blocks + factor * (Rows * Columns), kAlignment);
    load<true>(static_cast<const Stored*>(block), 0, Rows, Columns, 0, 0);
  }
};

/// Loads the rows of Q from `row` on.
template <class Shape, class Stored, class T>
ALIDADE_FN void load_whitened(const Tracks& tracks, std::int64_t factor, int row,
                              Tile<T, Shape::kRows, Shape::kEliminated>& q) {
  const auto* blocks = static_cast<const Stored*>(tracks.jacobian);
  if constexpr (Shape::kExact) {
    q.load_whole(blocks, factor);
  } else {
    q.template load<false>(blocks, factor, tracks.rows, tracks.size, row, 0);
  }
}

}  // namespace alidade::host::kernels
