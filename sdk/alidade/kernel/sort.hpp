/// The kernel layer's sort, apart from the rest since it is slow to compile.
#pragma once

#include <cstdint>
#include <utility>

#include <alidade/kernel/cpu.hpp>
#ifdef __CUDACC__
#include <alidade/kernel/cuda_algorithms.cuh>
#endif

namespace alidade::kernel {

struct Keyed {
  std::uint64_t* keys;
  std::int32_t* values;
};

/// A stable sort of pairs by keys of at most `bits`. It may swap `pairs` with `spare`, which is as
/// large.
template <class Kernels>
class Sorter;

template <>
class Sorter<Cpu> {
 public:
  Sorter(const Cpu& threads, std::int32_t count)
      : threads_(&threads),
        count_(count),
        digits_(
            scratch<std::int32_t>(threads.host(), 2 * std::int64_t{count} + (1 << kWidth) + 1)) {}

  void sort(Keyed& pairs, Keyed& spare, int bits) const {
    std::int32_t* order = digits_ + count_;
    for (int low = 0; low < bits; low += kWidth) {
      threads_->for_each(
          count_,
          [low, from = pairs, digits = digits_](std::int64_t i) {
            digits[i] = static_cast<std::int32_t>(from.keys[i] >> low) & ((1 << kWidth) - 1);
          },
          kGrain);
      threads_->group({digits_, count_, 1 << kWidth, order, order + count_});
      threads_->for_each(
          count_,
          [order, from = pairs, to = spare](std::int64_t i) {
            to.keys[i] = from.keys[order[i]];
            to.values[i] = from.values[order[i]];
          },
          kGrain);
      std::swap(pairs, spare);
    }
  }

 private:
  static constexpr int kWidth = 11;
  static constexpr std::int64_t kGrain = 8 * Cpu::kGrain;

  const Cpu* threads_;
  std::int32_t count_;
  std::int32_t* digits_;
};

#ifdef __CUDACC__
/// A warp counts the pairs that come before its own.
struct PlaceByCounting {
  Keyed from, to;
  std::int32_t count;

  __device__ void operator()(std::int64_t thread) const {
    const auto own = static_cast<std::int32_t>(thread / kWarp);
    const std::uint64_t key = from.keys[own];
    std::int32_t place = 0;
#pragma unroll 8
    for (std::int32_t i = lane(); i < count; i += kWarp) {
      place += __ldg(from.keys + i) < key + (i < own ? 1 : 0) ? 1 : 0;
    }
    for (int step = kWarp / 2; step > 0; step /= 2)
      place += __shfl_xor_sync(kWholeWarp, place, step);
    if (lane() != 0) return;
    to.keys[place] = key;
    to.values[place] = from.values[own];
  }
};

template <>
class Sorter<Cuda> {
 public:
  Sorter(const Cuda& device, std::int32_t count) : device_(&device), count_(count) {}

  void sort(Keyed& pairs, Keyed& spare, int bits) const {
    if (count_ <= kMostCounted && bits < 64) {
      device_->for_each(std::int64_t{count_} * kWarp, PlaceByCounting{pairs, spare, count_});
      return std::swap(pairs, spare);
    }
    cub::DoubleBuffer keys(pairs.keys, spare.keys);
    cub::DoubleBuffer values(pairs.values, spare.values);
    std::size_t bytes = 0;
    const auto run = [&](void* storage) {
      check(cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, count_, 0, bits,
                                            device_->stream()));
    };
    run(nullptr);
    run(scratch<char>(device_->host(), static_cast<std::int64_t>(bytes)));
    pairs = {keys.Current(), values.Current()};
    spare = {keys.Alternate(), values.Alternate()};
  }

 private:
  /// Up to here, comparing all with all is done before a radix sort's dozen launches are.
  static constexpr std::int32_t kMostCounted = 12000;

  const Cuda* device_;
  std::int32_t count_;
};
#endif

}  // namespace alidade::kernel
