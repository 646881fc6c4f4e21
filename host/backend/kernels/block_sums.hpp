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
#include "host/backend/kernels/tile.hpp"

namespace alidade::host::kernels {

/// The pieces that the first round of sums joins.
constexpr int kFold = 32;

ALIDADE_FN int tiles_over(int size, int tile) { return (size + tile - 1) / tile; }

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

template <class T>
ALIDADE_FN double sum_strided(const T* values, std::int64_t count, std::int64_t stride) {
  double sum = 0;
  ALIDADE_LOAD_AHEAD(8)
  for (std::int64_t k = 0; k < count; ++k) sum += values[k * stride];
  return sum;
}

/// A thread owns one entry of kFold pieces in a row, and adds those of each segment into the first
/// of them. Without this, one thread would sum all the pieces of a variable that most factors
/// share.
template <class Sum>
struct FoldPieces {
  SumBlocks job;
  Sum* partial;

  ALIDADE_FN void operator()(std::int64_t thread) const {
    const int rows = job.left.size;
    const int entries = rows * (job.right.size + 2);
    const auto entry = static_cast<int>(thread % entries);
    const int column = entry / rows;
    if (job.right_factors == nullptr && column < rows && entry % rows < column) return;

    std::int64_t piece = thread / entries * kFold;
    const std::int64_t last = piece + kFold < job.pieces.count ? piece + kFold : job.pieces.count;
    for (std::int64_t segment = job.pieces.segment_of[piece];
         piece < last && segment < job.pieces.segment_count; ++segment) {
      const std::int64_t next = job.pieces.first(segment + 1);
      Sum* first = partial + piece * entries + entry;
      const auto count = static_cast<int>((next < last ? next : last) - piece);
      if (count > 1) *first = static_cast<Sum>(sum_strided(first, count, entries));
      piece += count;
    }
  }
};

/// A thread owns `Span` rows of one column of one segment's sum, and adds them to their places.
template <class Sum, int Span>
struct SumSegment {
  SumBlocks job;
  const Sum* partial;

  [[nodiscard]] ALIDADE_FN int thread_count() const {
    return tiles_over(job.left.size, Span) * (job.right.size + 2);
  }

  ALIDADE_FN void operator()(std::int64_t thread) const {
    const int rows = job.left.size;
    const int columns = job.right.size;
    const auto segment = static_cast<std::int32_t>(thread / thread_count());
    const auto part = static_cast<int>(thread % thread_count());
    if (job.pieces.starts[segment] == job.pieces.starts[segment + 1]) return;

    const int column = part / tiles_over(rows, Span);
    int row = part % tiles_over(rows, Span) * Span;
    const int end = row + Span < rows ? row + Span : rows;
    const bool paired = job.right_factors != nullptr;
    const std::int64_t a = paired ? job.variables[std::int64_t{2} * segment] : segment;
    double* to = nullptr;
    std::int64_t step = 1;
    if (column < columns && job.matrix != nullptr) {
      const Place place = paired ? job.places[segment] : Place{a * rows * rows, 1, rows};
      if (place.offset < 0) return;
      to = job.matrix + place.offset + std::int64_t{column} * place.column_step;
      step = place.row_step;
      if (!paired && row < column) row = column;
    } else if (column >= columns && job.same_slot &&
               (!paired || a == job.variables[std::int64_t{2} * segment + 1])) {
      to = (column == columns ? job.right_hand_side : job.diagonal) + job.left.first_column +
           a * rows;
    } else {
      return;
    }

    const std::int64_t entries = std::int64_t{rows} * (columns + 2);
    const Sum* from = partial + std::int64_t{column} * rows;
    const std::int64_t first = job.pieces.first(segment);
    const std::int64_t later = first / kFold + 1;
    const std::int64_t later_count = (job.pieces.first(segment + 1) + kFold - 1) / kFold - later;
    for (; row < end; ++row) {
      to[row * step] +=
          from[first * entries + row] +
          sum_strided(from + later * kFold * entries + row, later_count, kFold * entries);
    }
  }
};

template <class Stored, class Sum, bool Paired, class Executor>
void sum_blocks(const Executor& executor, const SumBlocks& job) {
  const std::int64_t entries = std::int64_t{job.left.size} * (job.right.size + 2);
  Sum* partial = kernel::scratch<Sum>(executor.host(), job.pieces.count * entries);
  const bool alike =
      job.left.size == job.right.size && job.left_tracks.rows == job.right_tracks.rows;
  const auto sum_pieces = [&]<class Shape>(Shape) {
    constexpr int kWidth = Executor::template tile_width<Shape>();
    const SumPiece<Stored, Sum, Shape, kWidth, Paired> body{job, partial};
    executor.for_each(job.pieces.count * body.tile_count(), body, 16);
  };
  const int size = alike ? job.left.size : 0;
  if (job.left_tracks.size > 0) {
    with_rung(job.left_tracks.rows, size, job.left_tracks.size, sum_pieces);
  } else {
    with_plain_rung<Paired>(job.left_tracks.rows, size, sum_pieces);
  }
  executor.for_each((job.pieces.count + kFold - 1) / kFold * entries,
                    FoldPieces<Sum>{job, partial});
  const SumSegment<Sum, Executor::kColumnSpan> body{job, partial};
  executor.for_each(std::int64_t{job.pieces.segment_count} * body.thread_count(), body, 64);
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
