// The second half of block_sums.hpp: adding up each segment's pieces, and putting the sums in
// place. A CUDA thread owns one entry of each; a CPU's owns all of them, which `Whole` says.
#pragma once

#include <cstdint>

#include "host/backend/kernels/tile.hpp"

namespace alidade::host::kernels {

/// The pieces that the first round of sums joins.
constexpr int kFold = 32;

template <class T>
ALIDADE_FN double sum_strided(const T* values, std::int64_t count, std::int64_t stride) {
  double sum = 0;
  ALIDADE_LOAD_AHEAD(8)
  for (std::int64_t k = 0; k < count; ++k) sum += values[k * stride];
  return sum;
}

/// Calls `visit(row, column)` for a thread's entries of a piece's sum. Without a right list, the
/// block's upper triangle is never written.
template <bool Whole, class Visit>
ALIDADE_FN void for_own_entries(const SumBlocks& job, int entry, const Visit& visit) {
  const int rows = job.left.size;
  const auto top = [&](int column) {
    return job.right_factors == nullptr && column < rows ? column : 0;
  };
  if constexpr (Whole) {
    for (int column = 0; column < job.right.size + 2; ++column) {
      for (int row = top(column); row < rows; ++row) visit(row, column);
    }
  } else if (entry % rows >= top(entry / rows)) {
    visit(entry % rows, entry / rows);
  }
}

/// Within kFold pieces in a row, adds those of each segment into the first of them. Without this,
/// one thread would sum all the pieces of a variable that most factors share.
template <class Sum, bool Whole>
struct FoldPieces {
  SumBlocks job;
  Sum* partial;
  int entries;

  ALIDADE_FN void operator()(std::int64_t thread) const {
    const int entry = Whole ? 0 : static_cast<int>(thread % entries);
    std::int64_t piece = (Whole ? thread : thread / entries) * kFold;
    const std::int64_t last = piece + kFold < job.pieces.count ? piece + kFold : job.pieces.count;
    for (std::int64_t segment = job.pieces.segment_of[piece];
         piece < last && segment < job.pieces.segment_count; ++segment) {
      const std::int64_t next = job.pieces.first(segment + 1);
      const auto count = static_cast<int>((next < last ? next : last) - piece);
      if (count > 1) {
        for_own_entries<Whole>(job, entry, [&](int row, int column) {
          Sum* first = partial + piece * entries + column * job.left.size + row;
          *first = static_cast<Sum>(sum_strided(first, count, entries));
        });
      }
      piece += count;
    }
  }
};

template <class Sum, bool Whole>
struct SumSegment {
  SumBlocks job;
  const Sum* partial;
  int entries;

  ALIDADE_FN void operator()(std::int64_t thread) const {
    const int rows = job.left.size;
    const int columns = job.right.size;
    const std::int64_t segment = Whole ? thread : thread / entries;
    if (job.pieces.starts[segment] == job.pieces.starts[segment + 1]) return;

    const bool paired = job.right_factors != nullptr;
    const std::int64_t a = paired ? job.variables[2 * segment] : segment;
    const Place place = paired ? job.places[segment] : Place{a * rows * rows, 1, rows};
    const bool adds_block = job.matrix != nullptr && place.offset >= 0;
    const bool adds_vectors = job.same_slot && (!paired || a == job.variables[2 * segment + 1]);
    const std::int64_t first = job.pieces.first(segment);
    const std::int64_t later = first / kFold + 1;
    const std::int64_t later_count = (job.pieces.first(segment + 1) + kFold - 1) / kFold - later;

    for_own_entries<Whole>(
        job, Whole ? 0 : static_cast<int>(thread % entries), [&](int row, int column) {
          if (!(column < columns ? adds_block : adds_vectors)) return;
          double* vector = column == columns ? job.right_hand_side : job.diagonal;
          double& to = column < columns ? job.matrix[entry_at(place, row, column)]
                                        : vector[job.left.first_column + a * rows + row];
          const Sum* from = partial + column * rows + row;
          to += from[first * entries] + sum_strided(from + later * kFold * entries, later_count,
                                                    std::int64_t{kFold} * entries);
        });
  }
};

template <class Sum, class Executor>
void sum_segments(const Executor& executor, const SumBlocks& job, Sum* partial) {
  constexpr bool kWhole = Executor::kTakesWholeBlocks;
  const int entries = job.left.size * (job.right.size + 2);
  const std::int64_t threads = kWhole ? 1 : entries;
  executor.for_each((job.pieces.count + kFold - 1) / kFold * threads,
                    FoldPieces<Sum, kWhole>{job, partial, entries}, 32);
  executor.for_each(job.pieces.segment_count * threads,
                    SumSegment<Sum, kWhole>{job, partial, entries}, 256);
}

}  // namespace alidade::host::kernels
