// Numbers the distinct keys of a cloud's points in order, without sorting the points.
//
// A level has a bit for each rank so far and each value of the key's next few bits. The set bits
// before a point's own are its new rank. Dense keys take one level, and any others a few more, in
// memory that follows the number of points and not the keys' range.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <alidade/filter.hpp>
#include <alidade/matching/keys.hpp>

#include "atomics.hpp"
#include "passes.hpp"

namespace alidade::filters {

using clouds::Triple;
using matching::count_ones;

/// The parts of a key, the last of which is the most significant. Keys are a functor
/// `bool(point, Parts&)`, which is false for a point that is left out.
using Parts = Triple<std::uint64_t>;

struct Ranks {
  std::int32_t* of_point;  ///< -1 for one that is left out.
  std::int32_t count;
};

/// Finds a point's bit in one level.
template <class Keys>
struct Level {
  Keys keys;
  const std::int32_t* earlier;  // null if all points have the rank 0
  int width;
  int right[3], left[3];
  std::uint64_t masks[3];

  /// Negative if it has none.
  [[nodiscard]] ALIDADE_FN std::int64_t bit_of(std::int64_t point) const {
    const std::int64_t rank = earlier != nullptr ? earlier[point] : 0;
    Parts parts{};
    if (rank < 0 || !keys(point, parts)) return -1;
    std::uint64_t bit = static_cast<std::uint64_t>(rank) << width;
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k) bit |= (parts[k] >> right[k] & masks[k]) << left[k];
    return static_cast<std::int64_t>(bit);
  }
};

template <class Keys>
struct SetBits {
  Level<Keys> level;
  std::uint32_t* words;

  ALIDADE_FN void operator()(std::int64_t point) const {
    const std::int64_t bit = level.bit_of(point);
    if (bit >= 0) set_bit(words + (bit >> 5), 1U << (bit & 31));
  }
};

struct CountBits {
  const std::uint32_t* words;
  std::int32_t* counts;

  ALIDADE_FN void operator()(std::int64_t i) const {
    counts[i] = static_cast<std::int32_t>(count_ones(words[i]));
  }
};

template <class Keys>
struct FindRank {
  Level<Keys> level;
  const std::uint32_t* words;
  const std::int32_t* before;  // each word, and after the last
  std::int32_t word_count;
  std::int32_t* ranks;
  std::int32_t* total;

  ALIDADE_FN void operator()(std::int64_t point) const {
    if (point == 0) *total = before[word_count];
    const std::int64_t bit = level.bit_of(point);
    ranks[point] =
        bit < 0 ? -1
                : before[bit >> 5] +
                      static_cast<std::int32_t>(count_ones(words[bit >> 5] & ~(~0U << (bit & 31))));
  }
};

/// For a cloud with at least one point.
template <class Kernels>
class Ranker {
 public:
  Ranker(const Kernels& kernels, const FilterJob& job)
      : kernels_(&kernels),
        job_(&job),
        capacity_(std::clamp<std::int64_t>(kBitsForEachPoint * job.count(), 1 << 16,
                                           std::int64_t{1} << 35)),
        words_(kernel::scratch<std::uint32_t>(kernels.host(), capacity_ / 32 + 2)),
        before_(kernel::scratch<std::int32_t>(kernels.host(), capacity_ / 32 + 2)) {}

  /// Ranks by the earlier ranks, if any, and then by keys whose parts are at most `greatest`.
  template <class Keys>
  Ranks rank(const Keys& keys, const Parts& greatest, Ranks earlier, std::int32_t* to) const {
    int unused[3];
    for (int k = 0; k < 3; ++k) unused[k] = static_cast<int>(std::bit_width(greatest[k]));
    do {
      const auto room = static_cast<std::uint64_t>(capacity_ / std::max(earlier.count, 1));
      const int width =
          std::min(unused[0] + unused[1] + unused[2], static_cast<int>(std::bit_width(room)) - 1);
      Level<Keys> level{keys, earlier.of_point, width, {}, {}, {}};
      for (int k = 2, free = width; k >= 0; --k) {
        const int taken = std::min(unused[k], free);
        unused[k] -= taken;
        free -= taken;
        level.right[k] = taken > 0 ? unused[k] : 0;
        level.left[k] = free;
        level.masks[k] = (std::uint64_t{1} << taken) - 1;
      }
      earlier = {to, descend(level, earlier.count, to)};
    } while (unused[0] + unused[1] + unused[2] > 0);
    return earlier;
  }

 private:
  /// Then a level's arrays are as large as a point with a colour.
  static constexpr std::int64_t kBitsForEachPoint = 64;

  template <class Keys>
  std::int32_t descend(const Level<Keys>& level, std::int64_t ranks, std::int32_t* to) const {
    const auto words = static_cast<std::int32_t>(((ranks << level.width) + 31) / 32);
    pass_over(*kernels_, words + 1, Clear<std::uint32_t>{words_});
    pass_over(*kernels_, job_->count(), SetBits<Keys>{level, words_});
    pass_over(*kernels_, words + 1, CountBits{words_, before_});
    kernels_->exclusive_sum(before_, words + 1);
    return job_->report_of<std::int32_t>([&](std::int32_t* total) {
      pass_over(*kernels_, job_->count(), FindRank<Keys>{level, words_, before_, words, to, total});
    });
  }

  const Kernels* kernels_;
  const FilterJob* job_;
  std::int64_t capacity_;  // in bits
  std::uint32_t* words_;
  std::int32_t* before_;
};

}  // namespace alidade::filters
