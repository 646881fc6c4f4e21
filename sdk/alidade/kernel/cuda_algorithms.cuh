/// The members of the CUDA kernel layer that are built on CUB.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <alidade/kernel/cuda.cuh>
#include <alidade/kernel/grouping.hpp>
#include <alidade/kernel/scratch.hpp>
#include <cub/block/block_reduce.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

namespace alidade::kernel {

constexpr int kReduceThreads = 256;
/// Enough to fill the largest device. The number is fixed, and so is the order of every sum.
constexpr int kMostReduceBlocks = 1056;

/// CUB's DeviceReduce does not promise to call a term only once, so terms could not write.
template <class T, class Term>
__global__ void __launch_bounds__(kReduceThreads)
    reduce_kernel(std::int64_t count, const __grid_constant__ Term term, T* totals) {
  using BlockReduce = cub::BlockReduce<T, kReduceThreads>;
  __shared__ typename BlockReduce::TempStorage storage;
  T sum{};
#pragma unroll 2
  for (std::int64_t i = grid_thread(); i < count; i += std::int64_t{gridDim.x} * kReduceThreads) {
    sum = sum + term(i);
  }
  sum = BlockReduce(storage).Reduce(sum, [](const T& a, const T& b) { return a + b; });
  if (threadIdx.x == 0) totals[blockIdx.x] = sum;
}

template <class T>
struct Element {
  const T* values;
  ALIDADE_FN T operator()(std::int64_t i) const { return values[i]; }
};

template <class T, class Term>
void Cuda::reduce(std::int64_t count, const Term& term, T* total) const {
  const auto blocks = static_cast<int>(std::clamp<std::int64_t>(
      (count + kReduceThreads - 1) / kReduceThreads, 1, kMostReduceBlocks));
  T* partial = blocks > 1 ? scratch<T>(host(), blocks) : total;
  reduce_kernel<<<blocks, kReduceThreads, 0, stream()>>>(count, term, partial);
  if (blocks > 1) {
    reduce_kernel<<<1, kReduceThreads, 0, stream()>>>(blocks, Element<T>{partial}, total);
  }
  check(cudaGetLastError());
}

template <class Integer>
void Cuda::exclusive_sum(Integer* values, std::int32_t count) const {
  std::size_t bytes = 0;
  const auto scan = [&](void* storage) {
    check(cub::DeviceScan::ExclusiveSum(storage, bytes, values, values, count, stream()));
  };
  scan(nullptr);
  scan(scratch<char>(host(), static_cast<std::int64_t>(bytes)));
}

/// A radix sort over only the bits that keys use. Takes about 17 bytes of scratch for each item, in
/// one piece that a pool can put to later use.
template <class Job>
void Cuda::group(const Job& job) const {
  const int bits = std::bit_width(static_cast<std::uint32_t>(job.key_count) | 1U);
  const std::int64_t pitch = (std::int64_t{job.count} + 63) / 64 * 64;
  std::int32_t* items = nullptr;
  std::int32_t* sorted = nullptr;
  std::size_t bytes = 0;
  const auto sort = [&](void* storage) {
    check(cub::DeviceRadixSort::SortPairs(storage, bytes, job.keys, sorted, items, job.order,
                                          job.count, 0, bits, stream()));
  };
  sort(nullptr);
  items = scratch<std::int32_t>(host(), 2 * pitch + static_cast<std::int64_t>(bytes / 4) + 1);
  sorted = items + pitch;
  for_each(job.count, CountUp{items});
  sort(sorted + pitch);
  for_each(std::int64_t{job.key_count} + 1, FindStart{sorted, job.count, job.starts});
}

}  // namespace alidade::kernel
