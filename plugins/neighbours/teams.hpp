// A query is worked on by a team with a lane for each child of a node: a CPU's vector, or a warp.
#pragma once

#include <cstdint>

#include <alidade/neighbour_index.hpp>

namespace alidade::neighbours {

template <class Kernels>
struct Team;

template <>
struct Team<kernel::Cpu> {
  static constexpr int kWidth = 16;

  template <class T>
  struct Lanes {
    T of[kWidth];

    ALIDADE_FN T& operator[](int lane) { return of[lane]; }
    ALIDADE_FN const T& operator[](int lane) const { return of[lane]; }
    /// One lane's value, for the whole team.
    [[nodiscard]] ALIDADE_FN T shared(int lane) const { return of[lane]; }
  };

  template <class Body>
  ALIDADE_FN static void each_lane(const Body& body) {
#ifndef __CUDA_ARCH__
#pragma GCC unroll 1  // unrolled first, it would not be vectorised
#endif
    for (int lane = 0; lane < kWidth; ++lane) body(lane);
  }
  template <class Value>
  ALIDADE_FN static std::uint32_t least(const Value& value_of) {
    std::uint32_t found = UINT32_MAX;
    each_lane([&](int lane) { found = value_of(lane) < found ? value_of(lane) : found; });
    return found;
  }
  /// Shares out the numbers below `count`.
  template <class Body>
  ALIDADE_FN static void each(std::int32_t count, const Body& body) {
    for (std::int32_t i = 0; i < count; ++i) body(i);
  }
  /// Adds up what `each` has summed.
  ALIDADE_FN static double total(double own) { return own; }
  ALIDADE_FN static bool leads() { return true; }

  /// Into a sorted list, over the entry at `last`.
  template <class Entry>
  ALIDADE_FN static void insert(Entry* list, std::int32_t last, const Entry& entry) {
    for (; last > 0 && entry < list[last - 1]; --last) list[last] = list[last - 1];
    list[last] = entry;
  }
};

#ifdef __CUDACC__
template <>
struct Team<kernel::Cuda> {
  static constexpr int kWidth = kernel::kWarp;

  template <class T>
  struct Lanes {
    T own;

    __device__ T& operator[](int /*lane*/) { return own; }
    __device__ const T& operator[](int /*lane*/) const { return own; }
    [[nodiscard]] __device__ T shared(int lane) const {
      return __shfl_sync(kernel::kWholeWarp, own, lane);
    }
  };

  template <class Body>
  __device__ static void each_lane(const Body& body) {
    body(kernel::lane());
  }
  template <class Value>
  __device__ static std::uint32_t least(const Value& value_of) {
    std::uint32_t found = value_of(kernel::lane());
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(kernel::kWholeWarp, found);
#else
    for (int step = kWidth / 2; step > 0; step /= 2)
      found = min(found, __shfl_xor_sync(kernel::kWholeWarp, found, step));
    return found;
#endif
  }
  template <class Body>
  __device__ static void each(std::int32_t count, const Body& body) {
    for (std::int32_t i = kernel::lane(); i < count; i += kWidth) body(i);
  }
  __device__ static double total(double own) {
    for (int step = kWidth / 2; step > 0; step /= 2)
      own += __shfl_xor_sync(kernel::kWholeWarp, own, step);
    return own;
  }
  __device__ static bool leads() { return kernel::lane() == 0; }

  /// Each lane moves one entry up, from the end.
  template <class Entry>
  __device__ static void insert(Entry* list, std::int32_t last, const Entry& entry) {
    for (int moved = kWidth; moved == kWidth; last -= moved) {
      const std::int32_t place = last - 1 - kernel::lane();
      const Entry own = place >= 0 ? list[place] : entry;
      const bool moves = entry < own;
      __syncwarp();
      if (moves) list[place + 1] = own;
      moved = __popc(__ballot_sync(kernel::kWholeWarp, moves));
    }
    if (leads()) list[last] = entry;
    __syncwarp();
  }
};
#endif

}  // namespace alidade::neighbours
