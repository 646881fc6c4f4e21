// A block's arithmetic for kernels/factorisation.hpp. The tile stays in registers throughout.
#pragma once

#include <cfloat>

#include "host/backend/cuda/block_team.cuh"

namespace alidade::host {

class TileBlock : public BlockTeam {
 public:
  /// Two tiles by columns.
  struct alignas(16) Shared {
    double left[kTile][kTile], right[kTile][kTile];
  };

  __device__ explicit TileBlock(Shared& shared) : shared_(&shared) {}

  __device__ void load(const Window& window, const kernels::Columns<double>& panel) {
    fetch(panel.from(window.row, window.column), window.rows, window.pivots, own_);
  }

  template <class Term>
  __device__ void add_diagonal(const Window& window, const Term& term) {
    const double added = row() < window.pivots ? term(row()) : 0;
    ALIDADE_UNROLL
    for (int k = 0; k < kOwned; ++k) own_[k] += column(k) == row() ? added : 0;
  }

  template <class SourceAt, class Await>
  __device__ void gather(const Window& window, int count, const SourceAt& source_at,
                         const Await& await) {
    const unsigned lower = window.diagonal() ? ~0U >> (kTile - 1 - row()) : ~0U;
    in_batches(count, source_at, await, [&](const kernels::Source* sources, int some) {
      // Two at a time, so that their loads overlap.
      for (int k = 0; k < some; k += 2) {
        double first[kOwned], second[kOwned];
        read(sources[k], lower, first);
        read(sources[min(k + 1, some - 1)], k + 1 < some ? lower : 0, second);
        ALIDADE_UNROLL
        for (int c = 0; c < kOwned; ++c) own_[c] += first[c] + second[c];
      }
    });
  }

  __device__ void subtract_product(const Window& window, const Matrix& a, const Matrix& b,
                                   int depth) {
    double left[kOwned], right[kOwned];
    fetch(a, window.rows, depth, left);
    fetch(b, window.columns, depth, right);
    for (int k = 0; k < depth; k += kTile) {
      share(left, shared_->left);
      share(right, shared_->right);
      __syncthreads();
      fetch(a.from(0, k + kTile), window.rows, depth - k - kTile, left);
      fetch(b.from(0, k + kTile), window.columns, depth - k - kTile, right);
      for (int j = 0; j < min(kTile, depth - k); j += kOwned) subtract_shared(shared_->right, j);
      __syncthreads();
    }
  }

  __device__ void factorise(const Window& window, std::int32_t* failed) {
    eliminate(window, shared_->left, [&](int j) {
      const double pivot = __shfl_sync(kernel::kWholeWarp, own_[j], column(j));
      const double inverse = rsqrt(pivot);
      const double entry = own_[j] * inverse;
      ALIDADE_UNROLL
      for (int c = j + 1; c < kOwned; ++c) {
        own_[c] -= entry * __shfl_sync(kernel::kWholeWarp, entry, column(c));
      }
      own_[j] = row() == column(j) ? inverse : entry;
      if (!(pivot >= DBL_MIN && pivot <= DBL_MAX)) *failed = 1;
    });
  }

  __device__ void divide(const Window& window, const Matrix& corner) {
    double entries[kOwned];
    fetch(corner, window.columns, window.pivots, entries);
    share(entries, shared_->right);
    __syncthreads();
    eliminate(window, shared_->right, [&](int j) {
      const double* multipliers = &shared_->right[column(j)][column(0)];
      own_[j] *= multipliers[j];
      ALIDADE_UNROLL
      for (int c = j + 1; c < kOwned; ++c) own_[c] -= own_[j] * multipliers[c];
    });
  }

  template <class Destination>
  __device__ void store(const Window& window, int columns, const Destination& destination) const {
    ALIDADE_UNROLL
    for (int k = 0; k < kOwned; ++k) {
      if (row() < window.rows && column(k) < columns &&
          window.row + row() >= window.column + column(k)) {
        destination(column(k))[row()] = own_[k];
      }
    }
  }

 private:
  using Square = double[kTile][kTile];

  __device__ static void share(const double (&entries)[kOwned], Square& to) {
    ALIDADE_UNROLL
    for (int k = 0; k < kOwned; ++k) to[column(k)][row()] = entries[k];
  }

  /// This thread's part of a contribution, in the columns whose bits are `wanted`.
  __device__ static void read(const kernels::Source& source, unsigned wanted,
                              double (&to)[kOwned]) {
    const std::uint64_t columns = source.column_mask;
    const std::uint64_t present = has(source.row_mask, row()) ? columns & wanted : 0;
    const Matrix from = source.rows.from(before(source.row_mask, row()), 0);
    ALIDADE_UNROLL
    for (int c = 0; c < kOwned; ++c) {
      to[c] =
          source.depth == 0 && has(present, column(c)) ? from(0, before(columns, column(c))) : 0;
    }
    if (present == 0) return;
    for (int k = 0; k < source.depth; ++k) {
      const double entry = from(0, k);
      const double* others = source.columns + k * from.leading;
      ALIDADE_UNROLL
      for (int c = 0; c < kOwned; ++c) {
        to[c] -= entry * (has(present, column(c)) ? others[before(columns, column(c))] : 0);
      }
    }
  }

  /// Subtracts left × rightᵀ over kOwned columns of each.
  __device__ void subtract_shared(const Square& right, int first) {
    ALIDADE_UNROLL
    for (int j = 0; j < kOwned; ++j) {
      const double entry = shared_->left[first + j][row()];
      ALIDADE_UNROLL
      for (int c = 0; c < kOwned; ++c) own_[c] -= entry * right[first + j][column(c)];
    }
  }

  /// Each warp in turn finishes its own pivots with `step(j)`, and the later warps subtract them.
  template <class Step>
  __device__ void eliminate(const Window& window, const Square& factor, const Step& step) {
    for (int turn = 0; turn * kOwned < window.pivots; ++turn) {
      if (warp() == turn) {
        ALIDADE_UNROLL
        for (int j = 0; j < kOwned; ++j) {
          if (column(j) < window.pivots) step(j);
          shared_->left[column(j)][row()] = column(j) < window.pivots ? own_[j] : 0;
        }
      }
      __syncthreads();
      if (warp() > turn) subtract_shared(factor, turn * kOwned);
    }
  }

  Shared* shared_;
  double own_[kOwned];
};

}  // namespace alidade::host
