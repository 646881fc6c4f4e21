// A block's arithmetic for kernels/substitution.hpp. Every thread keeps partial sums, which meet in
// the first warp for the triangle.
#pragma once

#include "host/backend/cuda/block_team.cuh"
#include "host/backend/kernels/substitution.hpp"

namespace alidade::host {

class VectorBlock : public BlockTeam {
 public:
  struct Shared {
    double corner[kTile][kTile + 1];  ///< By columns, padded to be read by rows too.
    double sums[kWarps][kTile];
  };

  __device__ explicit VectorBlock(Shared& shared) : shared_(&shared) {}

  /// Loads the diagonal tile now, while the block would only wait.
  template <class Term>
  __device__ void start(const Window& window, const Matrix& panel, const Term& term) {
    fetch(panel.from(window.row, window.column), window.rows, window.pivots, sums_);
    ALIDADE_UNROLL
    for (int k = 0; k < kOwned; ++k) {
      shared_->corner[column(k)][row()] = sums_[k];
      sums_[k] = 0;
    }
    if (warp() == 0 && row() < window.pivots) sums_[0] = term(row());
  }

  template <class CarryAt, class Await>
  __device__ void gather(int count, const CarryAt& carry_at, const Await& await) {
    in_batches(count, carry_at, await, [&](const kernels::Carry* carries, int some) {
      for (int k = warp(); k < some; k += kWarps) {
        const auto [from, mask] = carries[k];
        sums_[0] += has(mask, row()) ? from[before(mask, row())] : 0;
      }
    });
  }

  __device__ void subtract(const Window& window, const Matrix& a, const double* x, int depth) {
    for (int first = 0; first < depth; first += kTile) {
      double entries[kOwned];
      fetch(a.from(0, first), window.rows, depth - first, entries);
      ALIDADE_UNROLL
      for (int k = 0; k < kOwned; ++k) {
        sums_[k] -= entries[k] * (first + column(k) < depth ? x[first + column(k)] : 0);
      }
    }
  }

  template <class Store>
  __device__ void solve_lower(const Window& window, const Matrix& /*panel*/, const Store& store) {
    ALIDADE_UNROLL
    for (int k = 1; k < kOwned; ++k) sums_[0] += sums_[k];
    shared_->sums[warp()][row()] = sums_[0];
    __syncthreads();
    if (warp() != 0) return;
    for (int k = 1; k < kWarps; ++k) sums_[0] += shared_->sums[k][row()];
    const double scale = inverse_pivot(window);
    double value = sums_[0] * scale;
    ALIDADE_UNROLL
    for (int c = 0; c < kTile; ++c) {
      const double entry = row() > c ? shared_->corner[c][row()] * scale : 0;
      value -= entry * __shfl_sync(kernel::kWholeWarp, value, c);
    }
    if (row() < window.rows) store(row(), value);
  }

  template <class EntryAt>
  __device__ void subtract_transposed(const Window& window, const Matrix& a, int rows,
                                      const EntryAt& x_at) {
#pragma unroll 4
    for (int first = 0; first < rows; first += kTile) {
      double entries[kOwned];
      fetch(a.from(first, 0), rows - first, window.pivots, entries);
      const double x = first + row() < rows ? *x_at(first + row()) : 0;
      ALIDADE_UNROLL
      for (int k = 0; k < kOwned; ++k) sums_[k] -= entries[k] * x;
    }
  }

  template <class Store>
  __device__ void solve_upper(const Window& window, const Matrix& /*panel*/, const double* y,
                              const Store& store) {
    const double given = warp() == 0 && row() < window.pivots ? y[row()] : 0;
    ALIDADE_UNROLL
    for (int k = 0; k < kOwned; ++k) {
      ALIDADE_UNROLL
      for (int step = kTile / 2; step > 0; step /= 2) {
        sums_[k] += __shfl_xor_sync(kernel::kWholeWarp, sums_[k], step);
      }
      if (row() == 0) shared_->sums[0][column(k)] = sums_[k];
    }
    __syncthreads();
    if (warp() != 0) return;
    const double scale = inverse_pivot(window);
    double value = (given + shared_->sums[0][row()]) * scale;
    ALIDADE_UNROLL
    for (int r = kTile - 1; r > 0; --r) {
      const double entry = row() < r && r < window.pivots ? shared_->corner[row()][r] * scale : 0;
      value -= entry * __shfl_sync(kernel::kWholeWarp, value, r);
    }
    if (row() < window.pivots) store(row(), value);
  }

 private:
  [[nodiscard]] __device__ double inverse_pivot(const Window& window) const {
    return row() < window.pivots ? shared_->corner[row()][row()] : 1;
  }

  Shared* shared_;
  double sums_[kOwned];
};

}  // namespace alidade::host
