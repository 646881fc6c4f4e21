// The most frequent value of a column in each voxel. Of several, the lowest wins, as in PCL.
// NaN wins only where there is nothing else.
#pragma once

#include <cstdint>
#include <cstring>

#include "means.hpp"

namespace alidade::filters {

/// An integer that sorts as the value does.
template <class T>
ALIDADE_FN std::uint64_t ordinal_of(T value) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  if constexpr (std::is_unsigned_v<T>) {
    return value;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint64_t>(std::int64_t{value}) ^ kSign;
  } else {
    std::conditional_t<sizeof value == 8, std::int64_t,
                       std::conditional_t<sizeof value == 4, std::int32_t, std::int16_t>>
        bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const auto magnitude =
        static_cast<std::uint64_t>(bits & std::numeric_limits<decltype(bits)>::max());
    return bits < 0 ? kSign - magnitude : kSign + magnitude;
  }
}

struct Extent {
  std::uint64_t least = UINT64_MAX, greatest = 0;

  ALIDADE_FN Extent operator+(const Extent& other) const {
    return {least < other.least ? least : other.least,
            greatest > other.greatest ? greatest : other.greatest};
  }
};

struct Ballots {
  Column column;
  std::uint64_t least = 0;

  [[nodiscard]] ALIDADE_FN std::uint64_t ordinal(std::int64_t point) const {
    return clouds::with_type(
        column.type, [&](auto zero) { return ordinal_of(column.at<decltype(zero)>(point)); });
  }
  ALIDADE_FN Extent operator()(std::int64_t point) const {
    return {ordinal(point), ordinal(point)};
  }
  ALIDADE_FN bool operator()(std::int64_t point, Parts& parts) const {
    parts[0] = ordinal(point) - least;
    return !isnan(column.number(point));
  }
};

/// A candidate is one value in one voxel. The last of its points to be counted has its total.
struct CountVotes {
  const std::int32_t *voxels, *candidates;
  std::int32_t *votes, *voters;
  Wide* leaders;

  ALIDADE_FN void operator()(std::int64_t point) const {
    const std::int32_t candidate = candidates[point];
    if (candidate < 0) return;
    const std::int32_t before = count_one(votes + candidate);
    if (before == 0) voters[candidate] = static_cast<std::int32_t>(point);
    raise_to(leaders + voxels[point],
             static_cast<Wide>(before + 1) << 32 | ~static_cast<std::uint32_t>(candidate));
  }
};

struct WriteWinner {
  const Wide* leaders;
  const std::int32_t* voters;
  Outputs outputs;
  Column from, to;

  ALIDADE_FN void operator()(std::int64_t voxel) const {
    const std::int32_t row = outputs.row(static_cast<std::int32_t>(voxel));
    if (row < 0) return;
    const Wide leader = leaders[voxel];
    clouds::with_type(from.type, [&](auto zero) {
      using T = decltype(zero);
      T value = leader != 0 ? from.at<T>(voters[~static_cast<std::uint32_t>(leader)])
                            : rounded<T>({NAN, 0});
      // Any voter may have come first, and 0 and -0 are one value.
      if (ordinal_of(value) == ordinal_of(zero)) value = zero;
      to.at<T>(row) = value;
    });
  }
};

template <class Kernels>
class Voter {
 public:
  Voter(const Kernels& kernels, const FilterJob& job, const Ranker<Kernels>& ranker, Ranks voxels,
        Outputs outputs)
      : kernels_(&kernels), job_(&job), ranker_(&ranker), voxels_(voxels), outputs_(outputs) {}

  void vote(Column from, Column to) {
    const std::int64_t count = job_->count();
    if (leaders_ == nullptr) {
      leaders_ = kernel::scratch<Wide>(kernels_->host(), voxels_.count);
      lists_ = kernel::scratch<std::int32_t>(kernels_->host(), 3 * count);
    }
    const auto extent = job_->report_of<Extent>(
        [&](Extent* report) { kernels_->reduce(count, Ballots{from}, report); });
    const Ranks candidates = ranker_->rank(
        Ballots{from, extent.least}, {{extent.greatest - extent.least, 0, 0}}, voxels_, lists_);
    std::int32_t* votes = lists_ + count;
    std::int32_t* voters = votes + count;
    pass_over(*kernels_, candidates.count, Clear<std::int32_t>{votes});
    pass_over(*kernels_, voxels_.count, Clear<Wide>{leaders_});
    pass_over(*kernels_, count, CountVotes{voxels_.of_point, lists_, votes, voters, leaders_});
    pass_over(*kernels_, voxels_.count, WriteWinner{leaders_, voters, outputs_, from, to});
  }

 private:
  const Kernels* kernels_;
  const FilterJob* job_;
  const Ranker<Kernels>* ranker_;
  Ranks voxels_;
  Outputs outputs_;
  Wide* leaders_ = nullptr;
  std::int32_t* lists_ = nullptr;
};

}  // namespace alidade::filters
