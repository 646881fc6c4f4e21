// Blocks of the reduced matrix, gathered from lists of factor pairs. A pair (a, b) on one track
// adds
//
//   Ja' ([a is b] Jb - Qa (Qb' Jb)).
//
// Each piece of a list is summed in order, and then each segment's pieces are, so there are no
// atomics and the bits never vary. A piece's sum is a matrix stored by columns, with two more
// columns for the right-hand side and the diagonal of J'J.
#pragma once

#include <cstdint>

#include <alidade/kernel/scratch.hpp>

#include "host/backend/kernels/ladder.hpp"
#include "host/backend/kernels/segment_sums.hpp"
#include "host/backend/tiling.hpp"

namespace alidade::host::kernels {

/// A thread owns one square tile of one piece. On CUDA tiles are small: the threads of one piece
/// are neighbours and read the same lines, and few registers leave many loads in flight.
template <class Stored, class Sum, class Shape, int Width, bool Paired>
struct SumPiece {
  static constexpr int kRows = Shape::kRows;
  static constexpr int kEliminated = Shape::kEliminated;
  /// How many pairs ahead a CPU prefetches, and how many a CUDA thread loads at once.
  static constexpr int kLookAhead = 12;
  static constexpr int kPairsAhead = Shape::kExact && !Paired ? 2 : 1;
  using Slice = Tile<Sum, kRows, Width>;
  using Sums = Tile<Sum, Width + 2, Width>;

  SumBlocks job;
  Sum* partial;

  [[nodiscard]] ALIDADE_FN int tile_count() const {
    const int down = tiles_over(Shape::kept(job.left), Width);
    return Paired ? down * tiles_over(Shape::kept(job.right), Width) : down * (down + 1) / 2;
  }

  ALIDADE_FN void operator()(std::int64_t thread) const {
    const std::int64_t piece = thread / tile_count();
    int across = static_cast<int>(thread % tile_count());
    int down = 0;
    if constexpr (Paired) {
      const int tiles_across = tiles_over(Shape::kept(job.right), Width);
      down = across / tiles_across;
      across %= tiles_across;
    } else {
      while (across > down) across -= ++down;
    }

    const std::int32_t segment = job.pieces.segment_of[piece];
    if (segment == job.pieces.segment_count) return;
    const std::int64_t cut = (piece - segment) * job.pieces.length;
    const std::int64_t first = job.pieces.starts[segment];
    const std::int64_t last = job.pieces.starts[segment + 1];
    const auto begin = static_cast<std::int32_t>(cut > first ? cut : first);
    const auto end =
        static_cast<std::int32_t>(cut + job.pieces.length < last ? cut + job.pieces.length : last);

    Sums sum{};
    ALIDADE_LOAD_AHEAD(kPairsAhead)
    for (std::int32_t i = begin; i < end; ++i) {
      if (!Paired && i + kLookAhead < last) fetch_early(job.left_factors[i + kLookAhead]);
      const std::int32_t a = job.left_factors[i];
      add_pair(a, Paired ? job.right_factors[i] : a, down * Width, across * Width, sum);
    }
    store(piece, down * Width, across * Width, sum);
  }

  ALIDADE_FN static Slice load_slice(const KeptSlot& slot, const Tracks& tracks,
                                     std::int32_t factor, int row, int column) {
    Slice slice;
    slice.template load<Shape::kExact>(static_cast<const Stored*>(slot.jacobian), factor,
                                       Shape::rows(tracks), Shape::kept(slot), row, column);
    return slice;
  }

  /// The lists leap through the Jacobians, where a CPU's own prefetcher cannot follow.
  ALIDADE_FN void fetch_early(std::int64_t factor) const {
    const Tracks& tracks = job.left_tracks;
    const int rows = Shape::rows(tracks);
    prefetch(static_cast<const Stored*>(job.left.jacobian), factor, rows * Shape::kept(job.left));
    prefetch(static_cast<const Stored*>(tracks.jacobian), factor, rows * Shape::eliminated(tracks));
    prefetch(tracks.residuals, factor, rows);
  }

  ALIDADE_FN void add_pair(std::int32_t a, std::int32_t b, int first_row, int first_column,
                           Sums& sum) const {
    const Tracks& right_tracks = Paired ? job.right_tracks : job.left_tracks;
    const KeptSlot& right_slot = Paired ? job.right : job.left;
    Whitened<Sum, Shape> q;
    Tile<Sum, kEliminated, Width> coupling{};  // Qb' Jb
    for (int row = 0; Shape::kEliminates && row < Shape::rows(right_tracks); row += kRows) {
      const Slice right = load_slice(right_slot, right_tracks, b, row, first_column);
      q.template load<Stored>(right_tracks, b, row);
      ALIDADE_UNROLL
      for (int p = 0; p < kEliminated; ++p) {
        const auto part = right.combine([&](int r) { return q.at[r][p]; });
        coupling.at[p] = row == 0 ? part : coupling.at[p] + part;
      }
    }

    const bool same = !Paired || (job.same_table && a == b);
    for (int row = 0; row < Shape::rows(job.left_tracks); row += kRows) {
      const Slice left = load_slice(job.left, job.left_tracks, a, row, first_row);
      if (Shape::kEliminates) q.template load<Stored>(job.left_tracks, a, row);
      Slice right = same ? load_slice(right_slot, right_tracks, b, row, first_column) : Slice{};
      if (same) add_vectors(a, row, left, sum);
      ALIDADE_UNROLL
      for (int r = 0; r < kRows; ++r) {
        if (Shape::kEliminates) right.at[r] += coupling.combine([&](int p) { return -q.at[r][p]; });
        ALIDADE_UNROLL
        for (int c = 0; c < Width; ++c) sum.at[c] += left.at[r] * right.at[r][c];
      }
    }
  }

  ALIDADE_FN void add_vectors(std::int64_t factor, int row, const Slice& left, Sums& sum) const {
    const int rows = Shape::rows(job.left_tracks);
    const double* residuals = Shape::kExact
                                  ? aligned_block<kRows>(job.left_tracks.residuals, factor)
                                  : job.left_tracks.residuals + factor * rows + row;
    ALIDADE_UNROLL
    for (int r = 0; r < kRows; ++r) {
      sum.at[Width] += left.at[r] * static_cast<Sum>(row + r < rows ? -residuals[r] : 0);
      sum.at[Width + 1] += left.at[r] * left.at[r];
    }
  }

  ALIDADE_FN void store(std::int64_t piece, int first_row, int first_column,
                        const Sums& sum) const {
    const int rows = Shape::kept(job.left);
    const int columns = Shape::kept(job.right);
    Sum* to = partial + piece * rows * (columns + 2) + first_row;
    ALIDADE_UNROLL
    for (int c = 0; c < Width + 2; ++c) {
      const int column = c < Width ? first_column + c : columns + c - Width;
      if (c < Width ? column >= columns : first_column != 0) continue;
      ALIDADE_UNROLL
      for (int r = 0; r < Width; ++r) {
        if (first_row + r < rows) to[column * rows + r] = sum.at[c][r];
      }
    }
  }
};

template <class Stored, class Sum, bool Paired, class Executor>
void sum_blocks(const Executor& executor, const SumBlocks& job) {
  const std::int64_t entries = std::int64_t{job.left.size} * (job.right.size + 2);
  Sum* partial = kernel::scratch<Sum>(executor.host(), job.pieces.count * entries);
  const bool alike =
      job.left.size == job.right.size && job.left_tracks.rows == job.right_tracks.rows;
  // Where most blocks have a pair or two, as in a pose graph, a task takes many.
  const std::int64_t grain =
      job.pieces.count < std::int64_t{2} * job.pieces.segment_count && job.left_tracks.size == 0
          ? 256
          : 16;
  const auto sum_pieces = [&]<class Shape>(Shape) {
    constexpr int kWidth = Executor::template tile_width<Shape>();
    const SumPiece<Stored, Sum, Shape, kWidth, Paired> body{job, partial};
    executor.for_each(job.pieces.count * body.tile_count(), body, grain);
  };
  const int size = alike ? job.left.size : 0;
  if (job.left_tracks.size > 0) {
    with_rung(job.left_tracks.rows, size, job.left_tracks.size, sum_pieces);
  } else {
    with_plain_rung<Paired>(job.left_tracks.rows, size, sum_pieces);
  }
  sum_segments(executor, job, partial);
}

template <class Executor>
void run(const Executor& executor, const SumBlocks& job) {
  with_scalar(job.precision, [&]<class Stored>(Stored) {
    if (job.right_factors != nullptr) {
      sum_blocks<Stored, double, true>(executor, job);
    } else {
      sum_blocks<Stored, Stored, false>(executor, job);
    }
  });
}

}  // namespace alidade::host::kernels
