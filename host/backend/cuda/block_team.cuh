#pragma once

#include <alidade/kernel/cuda.cuh>

#include "host/backend/kernels/front_tiles.hpp"

namespace alidade::host {

/// How a block keeps order with the others; see kernels/front_tiles.hpp. In a tile, a thread owns
/// the row of its lane and kOwned columns that go by its warp.
class BlockTeam {
 public:
  static constexpr int kTile = kCudaTile;
  static constexpr int kWarps = 4;
  static constexpr int kThreads = kWarps * kernel::kWarp;
  static constexpr int kOwned = kTile / kWarps;

  using Window = kernels::Window;
  using Matrix = kernels::Columns<const double>;

  __device__ static int draw(std::int32_t* counter) {
    return broadcast(threadIdx.x == 0 ? atomicAdd(counter, 1) : 0);
  }

  __device__ static int await(const std::int32_t* a, const std::int32_t* b, int least) {
    int reached = 0;
    if (threadIdx.x < 2) {
      const std::int32_t* counter = threadIdx.x == 0 ? a : b;
      do {
        reached = acquire(counter);
      } while (reached < least);
      reached = min(reached, __shfl_xor_sync(0b11, reached, 1));
    }
    return broadcast(reached);
  }

  __device__ static void signal(std::int32_t* a, std::int32_t* b) {
    __syncthreads();
    std::int32_t* counter = threadIdx.x == 0 ? a : b;
    if (threadIdx.x < 2 && counter != nullptr) {
      asm volatile("red.release.gpu.global.add.s32 [%0], 1;" : : "l"(counter) : "memory");
    }
  }

 protected:
  __device__ static int row() { return kernel::lane(); }
  __device__ static int warp() { return static_cast<int>(threadIdx.x) / kernel::kWarp; }
  __device__ static int column(int owned) { return warp() * kOwned + owned; }

  /// Whether a mask has this bit, and how many it has below it.
  __device__ static bool has(std::uint64_t mask, int bit) {
    return (static_cast<unsigned>(mask) >> bit & 1U) != 0;
  }
  __device__ static int before(std::uint64_t mask, int bit) {
    return __popc(static_cast<unsigned>(mask) & ((1U << bit) - 1));
  }

  /// Zero outside `rows` and `columns`.
  __device__ static void fetch(const Matrix& from, int rows, int columns, double (&to)[kOwned]) {
    ALIDADE_UNROLL
    for (int k = 0; k < kOwned; ++k) {
      to[k] = row() < rows && column(k) < columns ? from(row(), column(k)) : 0;
    }
  }

  /// Calls `use(items, count)` on batches of `item_at(k)`. The first is looked up before `await`,
  /// and so off the longest path.
  template <class ItemAt, class Await, class Use>
  __device__ static void in_batches(int count, const ItemAt& item_at, const Await& await,
                                    const Use& use) {
    __shared__ decltype(item_at(0)) items[kThreads];
    const int own = static_cast<int>(threadIdx.x);
    if (own < count) items[own] = item_at(own);
    await();
    for (int first = 0; first < count; first += kThreads) {
      if (first > 0 && own < count - first) items[own] = item_at(first + own);
      __syncthreads();
      use(items, min(kThreads, count - first));
      __syncthreads();
    }
  }

 private:
  __device__ static int acquire(const std::int32_t* counter) {
    int value = 0;
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
    return value;
  }

  __device__ static int broadcast(int value) {
    __shared__ int slot;
    __syncthreads();
    if (threadIdx.x == 0) slot = value;
    __syncthreads();
    return slot;
  }
};

}  // namespace alidade::host
