// Sums over a whole warp. A type may overload warp_sum with something quicker.
#pragma once

#include <cstdint>
#include <cstring>

#include <alidade/kernel/cuda.cuh>

namespace alidade::filters {

template <class T>
__device__ T warp_sum(T sum) {
#pragma unroll 1
  for (int distance = 1; distance < kernel::kWarp; distance *= 2) {
    int words[sizeof(T) / sizeof(int)];
    memcpy(words, &sum, sizeof sum);
    ALIDADE_UNROLL
    for (int& word : words) word = __shfl_xor_sync(kernel::kWholeWarp, word, distance);
    T other;
    memcpy(&other, words, sizeof other);
    sum = sum + other;
  }
  return sum;
}

#if __CUDA_ARCH__ >= 800
__device__ inline std::int32_t warp_sum(std::int32_t sum) {
  return __reduce_add_sync(kernel::kWholeWarp, sum);
}
#endif

/// Five loads at once cover an H100's blocks.
template <class T>
__device__ T list_sum(const T* list, unsigned count) {
  constexpr int kAtOnce = sizeof(T) <= 40 ? 5 : 1;
  T sum{};
#pragma unroll 1
  for (unsigned start = kernel::lane(); start < count; start += kAtOnce * kernel::kWarp) {
    ALIDADE_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      const unsigned i = start + k * kernel::kWarp;
      sum = sum + (i < count ? list[i] : T{});
    }
  }
  return warp_sum(sum);
}

__device__ inline std::int32_t inclusive_sum(std::int32_t sum) {
  ALIDADE_UNROLL
  for (int distance = 1; distance < kernel::kWarp; distance *= 2) {
    const std::int32_t lower = __shfl_up_sync(kernel::kWholeWarp, sum, distance);
    if (kernel::lane() >= distance) sum += lower;
  }
  return sum;
}

}  // namespace alidade::filters
