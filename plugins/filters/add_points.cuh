// The loop of add_points.hpp on CUDA, where the cache's rate of sectors sets the pace.
#pragma once

#include <cstdint>

#include "adder.hpp"

namespace alidade::filters {

/// Each four threads swap words, so that thread j's word k becomes thread k's word j.
__device__ inline void transpose(Wide (&words)[kLanes]) {
  ALIDADE_UNROLL
  for (int distance = 1; distance < kLanes; distance *= 2) {
    const bool upper = (kernel::lane() & distance) != 0;
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) {
      if ((k & distance) != 0) continue;
      const Wide got =
          __shfl_xor_sync(kernel::kWholeWarp, upper ? words[k] : words[k + distance], distance);
      words[k] = upper ? got : words[k];
      words[k + distance] = upper ? words[k + distance] : got;
    }
  }
}

/// For a whole warp. A thread cuts a point, and then four threads send its words together.
/// Neighbours in one voxel, as a scan has them, are sent as one.
template <class Number>
__device__ void add_point(const Adder<Number>& adder, const typename Adder<Number>::Point& point,
                          std::int32_t own) {
  Wide words[kLanes];
  const unsigned more = adder.cut(point, words);
  transpose(words);
  std::int32_t voxels[kLanes];
  ALIDADE_UNROLL
  for (int k = 0; k < kLanes; ++k) voxels[k] = __shfl_sync(kernel::kWholeWarp, own, k, kLanes);
  ALIDADE_UNROLL
  for (int k = 0; k + 1 < kLanes; ++k) {
    const bool goes_on = voxels[k + 1] == voxels[k];
    words[k + 1] += goes_on ? words[k] : 0;
    voxels[k] = goes_on ? -1 : voxels[k];
  }
  const auto add = [](Wide* sum, Wide term) { atomicAdd(sum, term); };
  ALIDADE_UNROLL
  for (int k = 0; k < kLanes; ++k) {
    if (voxels[k] >= 0) add(adder.sums().firsts(voxels[k]) + threadIdx.x % kLanes, words[k]);
  }
  if (own >= 0) adder.add_more(point, more, own, add);
}

/// A single share needs no list.
template <class Number>
__device__ void sweep_all(const Adder<Number>& adder, std::uint32_t count) {
  const Ranks& ranks = adder.sums().voxels;
  const std::uint32_t step = CudaTeam::step();
  const auto bit_of = [&](std::uint32_t i) { return i < count ? streamed(ranks.bits[i]) : kNoBit; };
  std::uint32_t i = CudaTeam::first();
  if (i - kernel::lane() >= count) return;
  std::uint32_t bit = bit_of(i);
  std::uint32_t next_bit = bit_of(i + step);
#pragma unroll 1
  for (; i - kernel::lane() < count; i += step) {
    const auto point = adder.fetch(min(i, count - 1));
    const BitWord word = ranks.word_of(bit);
    const std::uint32_t later_bit = bit_of(i + 2 * step);
    add_point(adder, point, word.rank_of(bit));
    bit = next_bit;
    next_bit = later_bit;
  }
}

/// A warp lists the share's points among a few of its turns, so that no thread idles on the others.
template <class Number>
__device__ void sweep_for(const Adder<Number>& adder, const Share& share, std::uint32_t count) {
  constexpr int kTurns = 4;
  __shared__ uint2 lists[CudaTeam::kThreads / kernel::kWarp][kTurns * kernel::kWarp];
  uint2* list = lists[threadIdx.x / kernel::kWarp];
  const int lane = kernel::lane();
  const std::uint32_t step = CudaTeam::step();
  for (std::uint32_t first = CudaTeam::first(); first - lane < count; first += kTurns * step) {
    std::uint32_t bits[kTurns];
    ALIDADE_UNROLL
    for (int k = 0; k < kTurns; ++k)
      bits[k] =
          first + k * step < count ? streamed(adder.sums().voxels.bits[first + k * step]) : kNoBit;
    int listed = 0;
    __syncwarp();
    ALIDADE_UNROLL
    for (int k = 0; k < kTurns; ++k) {
      const unsigned owned = __ballot_sync(kernel::kWholeWarp, share.has(bits[k]));
      if (share.has(bits[k]))
        list[listed + __popc(owned & ~(~0U << lane))] = {first + k * step, bits[k]};
      listed += __popc(owned);
    }
    __syncwarp();
#pragma unroll 1
    for (int i = lane; i - lane < listed; i += kernel::kWarp) {
      const uint2 entry = list[min(i, listed - 1)];
      const auto point = adder.fetch(entry.x);
      add_point(adder, point, adder.sums().voxels.of_bit(i < listed ? entry.y : kNoBit));
    }
  }
}

/// The word at which about `voxel` voxels have gone before.
__device__ inline std::int32_t word_near(const Ranks& ranks, std::int64_t voxel) {
  const auto sample = [&](std::int64_t k) { return k * ranks.word_count / CudaTeam::kThreads; };
  return sample(__syncthreads_count(ranks.words[sample(threadIdx.x)].before < voxel));
}

/// Sums that outgrow the cache take a sweep for each share that fits, unless those are too many.
template <class Number>
__device__ void add_points(CudaTeam& team, const Adder<Number>& adder, std::int32_t count) {
  constexpr int kMostSweeps = 4;
  const Ranks& ranks = adder.sums().voxels;
  // On an H100, two fifths of the cache keep their sums while the points stream through.
  const std::int32_t fitting = team.cache_bytes() / 5 * 2 / (kLanes * sizeof(Wide)) + 1;
  const int sweeps =
      ranks.count >= fitting && ranks.count / kMostSweeps < fitting ? ranks.count / fitting + 1 : 1;
  if (sweeps > 1) team.meet();  // for the ranks
  std::int32_t word = 0;
#pragma unroll 1
  for (int sweep = 1; sweep <= sweeps; ++sweep) {
    const std::int32_t end =
        sweep < sweeps ? word_near(ranks, ranks.count / sweeps * sweep) : ranks.word_count;
    const Share share(ranks, word, end);
    word = end;
    Wide* firsts = adder.sums().firsts(share.first_rank);
    team.for_each(std::int64_t{share.ranks} * kLanes, [=](std::int64_t i) { firsts[i] = 0; });
    team.meet();
    if (sweeps == 1) return sweep_all(adder, count);
    sweep_for(adder, share, count);
  }
}

}  // namespace alidade::filters
