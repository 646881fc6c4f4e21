/// The kernel layer on the host's CUDA stream; cpu.hpp documents the members. Calls queue their
/// work and return. Results have the same bits on every run.
///
/// Those that need CUB, which takes seconds to compile, are in cuda_algorithms.cuh.
#pragma once

#include <cstdint>

#include <alidade/kernel/cuda_check.hpp>
#include <alidade/plugin/host.h>
#include <alidade/portable.hpp>

namespace alidade::kernel {

constexpr int kWarp = 32;
constexpr unsigned kWholeWarp = ~0U;
/// Small blocks let a body with many registers still fill a multiprocessor.
constexpr int kBlockThreads = 128;

__device__ inline std::int64_t grid_thread() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}
__device__ inline int lane() { return static_cast<int>(threadIdx.x % kWarp); }

/// A thread owns one block, but a warp stores its 32 blocks through shared memory, so that each
/// store instruction covers whole sectors.
class WarpOutput {
 public:
  /// The bytes of a block that are staged at a time, and a lane's room for them with padding.
  static constexpr int kPassBytes = 96;
  static constexpr int kStageDoubles = kWarp * (kPassBytes / 8 + 1);

  __device__ WarpOutput(std::int64_t first, int count, double* stage)
      : first_(first), count_(count), stage_(stage) {}

  template <class T, int N>
  __device__ __forceinline__ void store(T* array, const T (&block)[N]) const {
    if constexpr (sizeof block <= 16) {
      ALIDADE_UNROLL
      for (int k = 0; k < N; ++k) {
        if (lane() < count_) array[(first_ + lane()) * N + k] = block[k];
      }
    } else {
      store_from<0>(array + first_ * N, block);
    }
  }

 private:
  template <int First, class T, int N>
  __device__ __forceinline__ void store_from(T* to, const T (&block)[N]) const {
    constexpr int kMost = kPassBytes / sizeof(T);
    constexpr int kWidth = N - First < kMost ? N - First : kMost;
    constexpr int kPitch = kWidth | 1;  // odd, so that lanes write to different banks
    T* stage = reinterpret_cast<T*>(stage_);
    __syncwarp();
    ALIDADE_UNROLL
    for (int k = 0; k < kWidth; ++k) stage[lane() * kPitch + k] = block[First + k];
    __syncwarp();
    ALIDADE_UNROLL
    for (int step = 0; step < kWidth; ++step) {
      const int owner = (step * kWarp + lane()) / kWidth;
      const int k = (step * kWarp + lane()) % kWidth;
      if (owner < count_) to[owner * N + First + k] = stage[owner * kPitch + k];
    }
    if constexpr (First + kWidth < N) store_from<First + kWidth>(to, block);
  }

  std::int64_t first_;
  int count_;
  double* stage_;
};

template <class Body>
__global__ void __launch_bounds__(kBlockThreads)
    for_each_kernel(std::int64_t count, const __grid_constant__ Body body) {
  if (grid_thread() < count) body(grid_thread());
}

/// Lanes past the end repeat the last element, since a whole warp is needed to store.
template <class Body>
__global__ void __launch_bounds__(kBlockThreads)
    produce_kernel(std::int64_t count, const __grid_constant__ Body body) {
  __shared__ double stages[kBlockThreads / kWarp][WarpOutput::kStageDoubles];
  const std::int64_t first = grid_thread() - lane();
  if (first >= count) return;
  const int owned = count - first < kWarp ? static_cast<int>(count - first) : kWarp;
  body(first + min(lane(), owned - 1), WarpOutput(first, owned, stages[threadIdx.x / kWarp]));
}

struct Grouping;

class Cuda {
 public:
  explicit Cuda(const alidade_host& host) : host_(&host) {}

  [[nodiscard]] const alidade_host& host() const { return *host_; }
  [[nodiscard]] cudaStream_t stream() const { return static_cast<cudaStream_t>(host_->stream); }

  template <class Body>
  void for_each(std::int64_t count, const Body& body, std::int64_t /*grain*/ = 0) const {
    launch(for_each_kernel<Body>, count, body);
  }

  template <class Body>
  void produce(std::int64_t count, const Body& body) const {
    launch(produce_kernel<Body>, count, body);
  }

  template <class T, class Term>
  void reduce(std::int64_t count, const Term& term, T* total) const;
  template <class Integer>
  void exclusive_sum(Integer* values, std::int32_t count) const;
  template <class Job = Grouping>
  void group(const Job& job) const;

 private:
  template <class Body>
  void launch(void (*kernel)(std::int64_t, Body), std::int64_t count, const Body& body) const {
    if (count == 0) return;
    const auto blocks = static_cast<unsigned>((count + kBlockThreads - 1) / kBlockThreads);
    kernel<<<blocks, kBlockThreads, 0, stream()>>>(count, body);
    check(cudaGetLastError());
  }

  const alidade_host* host_;
};

}  // namespace alidade::kernel
