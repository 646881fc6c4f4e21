// Parts of the factors' blocks, in registers.
#pragma once

#include <cstdint>

#include "host/backend/kernels/row.hpp"
#include "host/backend/schur_operations.hpp"

/// Goes before a long loop that one CUDA thread walks alone, so that it waits for memory once in
/// `rounds` rounds.
#ifdef __CUDA_ARCH__
#define ALIDADE_PRAGMA(text) _Pragma(#text)
#define ALIDADE_LOAD_AHEAD(rounds) ALIDADE_PRAGMA(unroll rounds)
#else
#define ALIDADE_LOAD_AHEAD(rounds)
#endif

namespace alidade::host::kernels {

/// Asks a CPU's cache for a factor's block of `size` values, or for its ends if it is large. A GPU
/// hides the wait behind other warps.
template <class T>
ALIDADE_FN void prefetch([[maybe_unused]] const T* blocks, [[maybe_unused]] std::int64_t factor,
                         [[maybe_unused]] int size) {
#ifndef __CUDACC__
  if (size == 0) return;
  __builtin_prefetch(blocks + factor * size);
  __builtin_prefetch(blocks + factor * size + size - 1);
#endif
}

/// The block of `factor` among packed ones of N values, whose size tells how wide loads can be.
template <int N, class T>
ALIDADE_FN const T* aligned_block(const T* blocks, std::int64_t factor) {
  constexpr int kBytes = N * sizeof(T);
  constexpr int kAlignment = kBytes % 16 == 0 ? 16 : (kBytes % 8 == 0 ? 8 : 4);
  return static_cast<const T*>(__builtin_assume_aligned(blocks + factor * N, kAlignment));
}

template <class T, int Rows, int Columns>
struct Tile {
  Row<T, Columns> at[Rows];

  /// Loads the tile at (row, column) of the block of `factor`. Unless the tile is known to be
  /// `Inside` the block, what lies outside is zero.
  template <bool Inside, class Stored>
  ALIDADE_FN void load(const Stored* blocks, std::int64_t factor, int rows, int columns, int row,
                       int column) {
    const Stored* from = blocks + (factor * rows + row) * columns + column;
    ALIDADE_UNROLL
    for (int r = 0; r < Rows; ++r, from += columns) {
      at[r] = Inside ? Row<T, Columns>::load(from)
                     : Row<T, Columns>::load(from, row + r < rows ? columns - column : 0);
    }
  }

  /// Loads a block of just this size.
  template <class Stored>
  ALIDADE_FN void load_whole(const Stored* blocks, std::int64_t factor) {
    load<true>(aligned_block<Rows * Columns>(blocks, factor), 0, Rows, Columns, 0, 0);
  }

  /// The sum of each row r times `weight(r)`.
  template <class Weight>
  [[nodiscard]] ALIDADE_FN Row<T, Columns> combine(const Weight& weight) const {
    Row<T, Columns> sum = at[0] * weight(0);
    ALIDADE_UNROLL
    for (int r = 1; r < Rows; ++r) sum += at[r] * weight(r);
    return sum;
  }
};

/// The rows of a factor's Q from `row` on. They are too short to gain from vectors.
template <class T, class Shape>
struct Whitened {
  T at[Shape::kRows][Shape::kEliminated];

  template <class Stored>
  ALIDADE_FN void load(const Tracks& tracks, std::int64_t factor, int row) {
    const int rows = Shape::rows(tracks);
    const int size = Shape::eliminated(tracks);
    const auto* blocks = static_cast<const Stored*>(tracks.jacobian);
    const Stored* from = Shape::kExact
                             ? aligned_block<Shape::kRows * Shape::kEliminated>(blocks, factor)
                             : blocks + (factor * rows + row) * size;
    ALIDADE_UNROLL
    for (int r = 0; r < Shape::kRows; ++r) {
      ALIDADE_UNROLL
      for (int p = 0; p < Shape::kEliminated; ++p) {
        at[r][p] = Shape::kExact || (row + r < rows && p < size) ? from[r * size + p] : 0;
      }
    }
  }
};

}  // namespace alidade::host::kernels
