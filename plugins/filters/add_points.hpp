// Clears the first words, and adds each point to its voxel's sums. This loop has a form for each
// device. Both work on a share of the voxels at a time, and pick out its points.
#pragma once

#include <algorithm>
#include <cstdint>
#include <thread>
#include <utility>

#include "adder.hpp"
#ifdef __CUDACC__
#include "add_points.cuh"
#endif

namespace alidade::filters {

/// A point's word of bits is asked for, and then its sums, while earlier points are cut.
template <class Number>
void add_listed(const Adder<Number>& adder, const std::int32_t* points, std::int32_t* voxels,
                int count) {
  constexpr int kAhead = 16;
  const Sums& sums = adder.sums();
  for (int i = -2 * kAhead; i < count; ++i) {
    if (const int far = i + 2 * kAhead; far < count)
      __builtin_prefetch(sums.voxels.words + sums.voxels.bits[points[far]] / 32);
    if (const int near = i + kAhead; near >= 0 && near < count) {
      voxels[near] = sums.voxels.of_point(points[near]);
      __builtin_prefetch(sums.firsts(voxels[near]), 1);
    }
    if (i < 0) continue;
    const auto point = adder.fetch(points[i]);
    Wide words[kLanes];
    const unsigned more = adder.cut(point, words);
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) sums.firsts(voxels[i])[k] += words[k];
    adder.add_more(point, more, voxels[i], [](Wide* sum, Wide term) { *sum += term; });
  }
}

template <class Number>
void add_share(const Adder<Number>& adder, const Share share, std::int32_t count) {
  constexpr std::int32_t kListed = 1024;
  const std::uint32_t* bits = adder.sums().voxels.bits;
  std::fill_n(adder.sums().firsts(share.first_rank), std::int64_t{share.ranks} * kLanes, 0);
  std::int32_t points[2 * kListed];
  std::int32_t voxels[2 * kListed];
  int listed = 0;
  for (std::int32_t point = 0; point < count;) {
    for (const std::int32_t stop = std::min(count, point + kListed); point < stop; ++point) {
      points[listed] = point;
      listed += share.has(bits[point]) ? 1 : 0;
    }
    if (listed >= kListed || point == count)
      add_listed(adder, points, voxels, std::exchange(listed, 0));
  }
}

/// Atomics would take most of a CPU's time, so each task has a share of its own, with about as many
/// points as the others. Each also reads every point's bit, so they are few.
template <class Number>
void add_points(const kernel::Cpu& threads, const Adder<Number>& adder, std::int32_t count) {
  static const int most_tasks =
      static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 2U, 8U));
  constexpr int kLeastPoints = 1 << 13;
  constexpr int kSamples = 256;
  const int tasks = std::min(count / kLeastPoints + 1, most_tasks);
  const Ranks& ranks = adder.sums().voxels;
  std::int32_t words[kSamples];
  int sampled = 0;
  for (std::int64_t k = 0; tasks > 1 && k < kSamples; ++k) {
    const std::uint32_t bit = ranks.bits[k * count / kSamples];
    if (bit != kNoBit) words[sampled++] = static_cast<std::int32_t>(bit / 32);
  }
  std::sort(words, words + sampled);
  const auto first_word = [&](std::int64_t task) {
    if (task == tasks) return ranks.word_count;
    return task == 0 || sampled == 0 ? 0 : words[task * sampled / tasks];
  };
  threads.for_each_range(tasks, 1, [&](std::int64_t task, std::int64_t next) {
    add_share(adder, Share(ranks, first_word(task), first_word(next)), count);
  });
}

ALIDADE_CALLS_HOST
template <class Number>
ALIDADE_FN void add_points(CpuTeam& team, const Adder<Number>& adder, std::int32_t count) {
  add_points(team.threads(), adder, count);
}

}  // namespace alidade::filters
