// The matrix-free product with the reduced matrix, which reads each Jacobian once.
//
// An executor's for_each_track() walks the tracks. For each it calls begin(), then gather() for
// each factor, end() with the sum of what they added, and scatter() for each factor. It lends a
// `columns` object that reads the direction and adds to the product, in whatever memory suits it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "host/backend/kernels/fixed_point.hpp"
#include "host/backend/kernels/ladder.hpp"
#include "host/backend/kernels/tile.hpp"

namespace alidade::host::kernels {

/// With `Holds`, a factor's blocks stay in registers from gather() to scatter(); otherwise they are
/// read again, from the cache.
template <class T, class Shape, bool Holds>
struct TrackProduct {
  using Scalar = T;
  static constexpr int kRows = Shape::kRows;
  static constexpr int kWidth = Shape::kKept;
  static constexpr int kSums = Shape::kEliminated;

  /// Some kept columns of some rows of a factor, with the direction's entries for them.
  struct Span {
    Tile<T, kRows, kWidth> j;
    Row<T, kWidth> x;
    std::int32_t column;
    int width;
  };
  struct Held {
    Span span;
    Whitened<T, Shape> q;
  };
  struct Nothing {};
  struct Factor {
    T u[kRows];  // J_kept x
    [[no_unique_address]] std::conditional_t<Holds, Held, Nothing> held;
  };

  Multiply job;

  [[nodiscard]] ALIDADE_FN bool skipped() const { return scatters() && job.state->done != 0; }
  [[nodiscard]] ALIDADE_FN bool scatters() const { return job.product != nullptr; }
  [[nodiscard]] ALIDADE_FN T scale() const {
    return scatters() ? static_cast<T>(job.state->scale) : 0;
  }

  /// The first factor from `factor` on that begins a track.
  [[nodiscard]] ALIDADE_FN std::int32_t track_from(std::int64_t factor) const {
    const Tracks& tracks = job.tracks;
    if (factor >= tracks.factor_count) return tracks.factor_count;
    if (factor == 0 || !eliminates()) return static_cast<std::int32_t>(factor);
    return tracks.starts[tracks.track_of(factor - 1) + 1];
  }
  /// Where nothing is eliminated, each factor is a track of its own.
  [[nodiscard]] ALIDADE_FN std::int32_t track_of(std::int32_t factor) const {
    return eliminates() ? job.tracks.track_of(factor) : factor;
  }

  ALIDADE_FN void begin(std::int32_t track, T (&sum)[kSums]) const {
    if (!job.reads_sums) return;
    ALIDADE_UNROLL
    for (int p = 0; p < kSums; ++p) {
      if (p < Shape::eliminated(job.tracks)) sum[p] += track_sums(track)[p];
    }
  }

  ALIDADE_FN void end(std::int32_t track, const T (&sum)[kSums]) const {
    if (!job.writes_sums) return;
    ALIDADE_UNROLL
    for (int p = 0; p < kSums; ++p) {
      if (p < Shape::eliminated(job.tracks)) track_sums(track)[p] = sum[p];
    }
  }

  /// Adds Q' J_kept x to `sum` if the factor is `active`.
  template <class Columns>
  ALIDADE_FN Factor gather(std::int32_t i, bool active, const Columns& columns,
                           T (&sum)[kSums]) const {
    Factor factor;
    int row = 0;
    do {
      Held now;
      now.q.template load<T>(job.tracks, i, row);
      apply(i, row, columns, now.span, factor.u);
      if (active && job.gathers) {
        ALIDADE_UNROLL
        for (int r = 0; r < kRows; ++r) {
          ALIDADE_UNROLL
          for (int p = 0; p < kSums; ++p) sum[p] += now.q.at[r][p] * factor.u[r];
        }
      }
      if constexpr (Holds) factor.held = now;
    } while ((row += kRows) < Shape::rows(job.tracks));
    return factor;
  }

  /// Adds J_kept' (J_kept x - Q sum) to the product if the factor is `active`.
  template <class Columns>
  ALIDADE_FN void scatter(std::int32_t i, bool active, const Columns& columns, Factor factor,
                          const T (&sum)[kSums], T scale) const {
    int row = 0;
    do {
      Held now;
      if constexpr (Holds) {
        now = factor.held;
      } else {
        now.q.template load<T>(job.tracks, i, row);
        if (Shape::rows(job.tracks) > kRows) apply(i, row, columns, now.span, factor.u);
      }
      ALIDADE_UNROLL
      for (int r = 0; r < kRows; ++r) {
        ALIDADE_UNROLL
        for (int p = 0; p < kSums; ++p) factor.u[r] -= now.q.at[r][p] * sum[p];
        factor.u[r] *= scale;
      }
      if constexpr (Holds) {
        emit(now.span, factor.u, active, columns);
      } else {
        for_each_span(i, row, columns, now.span,
                      [&] { emit(now.span, factor.u, active, columns); });
      }
    } while ((row += kRows) < Shape::rows(job.tracks));
  }

  [[nodiscard]] ALIDADE_FN bool eliminates() const { return Shape::eliminated(job.tracks) > 0; }

  [[nodiscard]] ALIDADE_FN T* track_sums(std::int64_t track) const {
    return static_cast<T*>(job.track_sums) + track * Shape::eliminated(job.tracks);
  }

  /// Loads each span of the factor's rows from `row` on, and calls `visit`.
  template <class Columns, class Visit>
  ALIDADE_FN void for_each_span(std::int32_t i, int row, const Columns& columns, Span& span,
                                const Visit& visit) const {
    for (int s = 0; s < (Shape::kExact ? 1 : job.slot_count); ++s) {
      const KeptSlot& slot = job.slots[s];
      const int size = Shape::kept(slot);
      const auto* blocks = static_cast<const T*>(slot.jacobian);
      const std::int32_t first_column = slot.first_column + slot.index[i] * size;
      for (int offset = 0; offset < size; offset += kWidth) {
        if constexpr (Shape::kExact) {
          span.j.load_whole(blocks, i);
        } else {
          span.j.template load<false>(blocks, i, job.tracks.rows, size, row, offset);
        }
        span.column = first_column + offset;
        span.width = size - offset < kWidth ? size - offset : kWidth;
        columns.read(span.column, span.width, span.x);
        visit();
      }
    }
  }

  template <class Columns>
  ALIDADE_FN void apply(std::int32_t i, int row, const Columns& columns, Span& span,
                        T (&u)[kRows]) const {
    ALIDADE_UNROLL
    for (int r = 0; r < kRows; ++r) u[r] = 0;
    for_each_span(i, row, columns, span, [&] {
      ALIDADE_UNROLL
      for (int r = 0; r < kRows; ++r) u[r] += (span.j.at[r] * span.x).sum();
    });
  }

  template <class Columns>
  ALIDADE_FN static void emit(const Span& span, const T (&u)[kRows], bool active,
                              const Columns& columns) {
    const auto gains = span.x.map([](const auto& entries) { return FixedPoint<T>::gain(entries); });
    const auto terms = span.j.combine([&](int r) { return u[r]; }) * gains;
    columns.add(span.column, Shape::kExact ? kWidth : span.width, active, terms);
  }
};

template <class Executor>
void run(const Executor& executor, const Multiply& job) {
  with_scalar(job.precision, [&]<class T>(T) {
    with_rung(job.tracks.rows, job.slot_count == 1 ? job.slots[0].size : 0, job.tracks.size,
              [&]<class Shape>(Shape) {
                constexpr bool kHolds = Shape::kExact && Executor::kHoldsBlocks;
                executor.for_each_track(TrackProduct<T, Shape, kHolds>{job});
              });
  });
}

}  // namespace alidade::host::kernels
