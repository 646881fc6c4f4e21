// How a warp reads the direction and adds to the product, when each lane has columns of its own.
#pragma once

#include <cstdint>

#include <alidade/kernel/cuda.cuh>

#include "host/backend/kernels/row.hpp"

namespace alidade::host {

/// Near columns live in the block's shared memory. The rest are reached in global memory through a
/// transposition, so that one instruction touches a few variables' sectors and not 32. A variable
/// set is near or far as a whole, so a warp never diverges here; all of its lanes must call.
template <class T, int Width>
class Columns {
  static constexpr int kPitch = Width | 1;
  using Row = kernels::Row<T, Width>;

 public:
  __host__ __device__ static constexpr std::size_t near_bytes(int columns) {
    return std::size_t{8 + sizeof(T)} * columns;
  }
  __host__ __device__ static constexpr std::size_t stage_bytes(int threads) {
    return sizeof(T) * kPitch * threads;
  }

  /// Called by the whole block.
  __device__ Columns(const T* direction, std::int64_t* product, int near, void* shared)
      : direction_(direction),
        product_(reinterpret_cast<unsigned long long*>(product)),
        near_(near),
        low_(static_cast<unsigned*>(shared)) {
    for (int i = static_cast<int>(threadIdx.x); i < near; i += static_cast<int>(blockDim.x)) {
      near_direction()[i] = direction[i];
      low_[i] = high()[i] = 0;
    }
    __syncthreads();
  }

  /// Called by the whole block, to add its near sums to the product.
  __device__ void flush() const {
    __syncthreads();
    for (int i = static_cast<int>(threadIdx.x); i < near_; i += static_cast<int>(blockDim.x)) {
      const auto sum = static_cast<unsigned long long>(high()[i]) << 32 | low_[i];
      if (sum != 0) atomicAdd(product_ + i, sum);
    }
  }

  __device__ __forceinline__ void read(int column, int width, Row& entries) const {
    if (column < near_) {
      entries = Row::load(near_direction() + column, width);
      return;
    }
    for_each_transposed(column, [&](int first, int k, T& staged) {
      staged = k < width ? __ldg(direction_ + first + k) : 0;
    });
    entries = Row::load(stage() + kernel::lane() * kPitch);
  }

  __device__ __forceinline__ void add(int column, int width, bool active, const Row& terms) const {
    if (column < near_) {
      if (!active) return;
      ALIDADE_UNROLL
      for (int k = 0; k < Width; ++k) {
        if (k < width) add_near(column + k, fixed(terms[k]));
      }
      return;
    }
    __syncwarp();
    ALIDADE_UNROLL
    for (int k = 0; k < Width; ++k) stage()[kernel::lane() * kPitch + k] = terms[k];
    for_each_transposed(active ? column : -1, [&](int first, int k, const T& staged) {
      if (first >= 0 && k < width) atomicAdd(product_ + first + k, fixed(staged));
    });
  }

 private:
  [[nodiscard]] __device__ unsigned* high() const { return low_ + near_; }
  [[nodiscard]] __device__ T* near_direction() const {
    return reinterpret_cast<T*>(high() + near_);
  }
  [[nodiscard]] __device__ T* stage() const {
    return near_direction() + near_ + (threadIdx.x - kernel::lane()) * kPitch;
  }
  __device__ static unsigned long long fixed(T term) { return static_cast<long long>(term); }

  /// Shared memory adds only 32 bits natively, so the carry is made by hand.
  __device__ void add_near(int column, unsigned long long term) const {
    const auto low = static_cast<unsigned>(term);
    const unsigned before = atomicAdd(low_ + column, low);
    atomicAdd(high() + column, static_cast<unsigned>(term >> 32) + (before + low < before ? 1 : 0));
  }

  /// Deals the warp's 32 x Width entries out in memory order, with each one's lane's `column`.
  template <class Visit>
  __device__ __forceinline__ void for_each_transposed(int column, const Visit& visit) const {
    __syncwarp();
    ALIDADE_UNROLL
    for (int step = 0; step < Width; ++step) {
      const int owner = (step * kernel::kWarp + kernel::lane()) / Width;
      const int k = (step * kernel::kWarp + kernel::lane()) % Width;
      visit(__shfl_sync(kernel::kWholeWarp, column, owner), k, stage()[owner * kPitch + k]);
    }
    __syncwarp();
  }

  const T* direction_;
  unsigned long long* product_;
  int near_;
  unsigned* low_;
};

}  // namespace alidade::host
