// A team as a grid with a resident block on each multiprocessor. team.hpp documents the members.
#pragma once

#include <algorithm>
#include <cstdint>
#include <new>

#include <alidade/kernel/cuda.cuh>
#include <alidade/kernel/scratch.hpp>
#include <cooperative_groups.h>

#include "warp_sums.cuh"

namespace alidade::filters {

class CudaTeam {
 public:
  static constexpr int kThreads = 1024;
  /// Elements are dealt to the blocks in runs of this many, so that a short pass uses them all.
  static constexpr int kRun = 128;

  /// A block's part of a sum.
  struct alignas(16) Part {
    char bytes[96];
  };

  /// `parts` has room for two for each block.
  __device__ CudaTeam(Part* parts, int cache_bytes) : parts_(parts), cache_bytes_(cache_bytes) {}

  [[nodiscard]] __device__ int cache_bytes() const { return cache_bytes_; }
  /// A thread's elements are first(), first() + step() and so on. A warp's lie side by side.
  [[nodiscard]] __device__ static unsigned first() {
    return (threadIdx.x / kRun * gridDim.x + blockIdx.x) * kRun + threadIdx.x % kRun;
  }
  [[nodiscard]] __device__ static unsigned step() { return gridDim.x * kThreads; }

  [[nodiscard]] __device__ static bool leads() { return blockIdx.x == 0 && threadIdx.x == 0; }
  __device__ static void meet() { cooperative_groups::this_grid().sync(); }

  template <class Make>
  __device__ static const auto& once(const Make& make) {
    using T = decltype(make());
    T* result = shared<T, 1, Make>();
    __syncthreads();
    if (threadIdx.x == 0) new (result) T(make());
    __syncthreads();
    return *result;
  }

  template <class Body>
  __device__ static void for_each(std::int64_t count, const Body& body) {
#pragma unroll 1
    for (std::int64_t i = first(); i < count; i += step()) body(i);
  }

  template <class Update>
  __device__ static void update_each(std::int64_t count, const Update& update) {
    for_each(count, update);
  }

  template <class Fetch, class Use, class Update>
  __device__ static void update_each(std::int64_t count, const Fetch& fetch, const Use& use,
                                     const Update& update) {
    if (first() >= count) return;
    auto next = fetch(first());
    for_each(count, [&](std::int64_t i) {
      const auto fetched = next;
      if (i + step() < count) next = fetch(i + step());
      use(i, fetched);
      update(i);
    });
  }

  template <class T, class Fetch, class Term>
  [[nodiscard]] __device__ const T& reduce(std::int64_t count, const Fetch& fetch,
                                           const Term& term) {
    using Fetched = decltype(fetch(0));
    constexpr int kAtOnce = sizeof(Fetched) <= 12   ? 4
                            : sizeof(Fetched) <= 24 ? 2
                                                    : 1;  // to keep the memory busy
    T sum{};
#pragma unroll 1
    for (std::int64_t i = first(); i < count; i += kAtOnce * step()) {
      Fetched fetched[kAtOnce]{};
      ALIDADE_UNROLL
      for (int k = 0; k < kAtOnce; ++k) {
        if (i + k * step() < count) fetched[k] = fetch(i + k * step());
      }
      ALIDADE_UNROLL
      for (int k = 0; k < kAtOnce; ++k) {
        if (i + k * step() < count) sum = sum + term(fetched[k]);
      }
    }
    T* warps = shared<T, kWarps + 1, Term>();
    T* blocks = next_parts<T>();
    sum = warp_sum(sum);
    if (kernel::lane() == 0) warps[warp()] = sum;
    __syncthreads();
    if (warp() == 0) sum = warp_sum(warps[kernel::lane()]);
    if (threadIdx.x == 0) blocks[blockIdx.x] = sum;
    meet();
    if (warp() == 0) sum = list_sum(blocks, gridDim.x);
    if (threadIdx.x == 0) warps[kWarps] = sum;
    __syncthreads();
    return warps[kWarps];
  }

  /// Each warp owns one stretch of the terms, and reads it twice.
  template <class Term, class Store>
  [[nodiscard]] __device__ std::int32_t exclusive_sum(std::int32_t count, const Term& term,
                                                      const Store& store) {
    const std::int64_t stretch = (count / step() + 1) * kernel::kWarp;
    const std::int64_t begin = (blockIdx.x * kWarps + warp()) * stretch;
    const std::int64_t end = min(begin + stretch, std::int64_t{count});
    const auto term_at = [&](std::int64_t i) { return i < end ? term(i) : 0; };
    std::int32_t sum = 0;
#pragma unroll 4
    for (std::int64_t i = begin + kernel::lane(); i < end; i += kernel::kWarp) sum += term(i);
    auto* warps = shared<std::int32_t, kWarps + 2, Term>();
    auto* blocks = next_parts<std::int32_t>();
    sum = warp_sum(sum);
    if (kernel::lane() == 0) warps[warp()] = sum;
    __syncthreads();
    std::int32_t before = list_sum(warps, warp());
    if (threadIdx.x == kThreads - 1) blocks[blockIdx.x] = before + sum;
    std::int32_t next = term_at(begin + kernel::lane());
    meet();
    if (warp() < 2) sum = list_sum(blocks, warp() == 0 ? blockIdx.x : gridDim.x);
    if (warp() < 2 && kernel::lane() == 0) warps[kWarps + warp()] = sum;
    __syncthreads();
    before += warps[kWarps];
    for (std::int64_t i = begin + kernel::lane(); i - kernel::lane() < end; i += kernel::kWarp) {
      const std::int32_t own = next;
      next = term_at(i + kernel::kWarp);
      const std::int32_t through = before + inclusive_sum(own);
      if (i < end) store(i, through - own);
      before = __shfl_sync(kernel::kWholeWarp, through, kernel::kWarp - 1);
    }
    return warps[kWarps + 1];
  }

 private:
  static constexpr int kWarps = kThreads / kernel::kWarp;

  __device__ static unsigned warp() { return threadIdx.x / kernel::kWarp; }

  /// Each `Owner` has its own. Shared variables cannot have constructors.
  template <class T, int kCount, class Owner>
  __device__ static T* shared() {
    __shared__ alignas(T) char bytes[kCount * sizeof(T)];
    return reinterpret_cast<T*>(bytes);
  }

  /// Sums take turns, since a slow block may still be reading the last one's parts.
  template <class T>
  __device__ T* next_parts() {
    static_assert(sizeof(T) <= sizeof(Part));
    turn_ ^= 1;
    return reinterpret_cast<T*>(parts_ + turn_ * gridDim.x);
  }

  Part* parts_;
  int cache_bytes_;
  unsigned turn_ = 0;
};

template <class Body>
__global__ void __launch_bounds__(CudaTeam::kThreads)
    team_kernel(const __grid_constant__ Body body, CudaTeam::Part* parts, int cache_bytes) {
  CudaTeam team(parts, cache_bytes);
  body(team);
}

template <class Body>
void run_team(const kernel::Cuda& device, std::int64_t count, const Body& body) {
  int index = 0;
  int multiprocessors = 0;
  int cache_bytes = 0;
  kernel::check(cudaGetDevice(&index));
  kernel::check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, index));
  kernel::check(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, index));
  const auto blocks =
      static_cast<unsigned>(std::min<std::int64_t>(count / CudaTeam::kRun + 1, multiprocessors));
  auto* parts = kernel::scratch<CudaTeam::Part>(device.host(), 2 * blocks);
  void* arguments[]{const_cast<Body*>(&body), static_cast<void*>(&parts), &cache_bytes};
  kernel::check(cudaLaunchCooperativeKernel(team_kernel<Body>, blocks, CudaTeam::kThreads,
                                            arguments, 0, device.stream()));
}

}  // namespace alidade::filters
