// One try at a bundle's means, in the memory that there is.
#pragma once

#include <cstdint>

#include "add_points.hpp"
#include "means.hpp"

namespace alidade::filters {

/// What came of a try.
struct Averaged {
  std::int64_t words = 0;  ///< Of sums. If there was no room for them, nothing was done.
  std::int32_t rows = 0;
  std::int32_t rider_bits = 0;  ///< 0 if the riders were left behind.
  std::int32_t crowded = 0;     ///< 1 if a voxel had too many points for riders to fit.
};

struct Averaging {
  Bundle bundle{};
  std::int32_t points = 0;
  Wide* memory = nullptr;
  std::int64_t capacity = 0;
  /// Without counts, the bundle's first lane has them, and `places` is filled.
  Outputs outputs{};
  std::int32_t least_points = 0;

  /// `spans()` gives the lanes' spans.
  template <class Number, class Team, class Spans>
  ALIDADE_FN void run(Team& team, const Ranks& voxels, const Spans& spans, Averaged* report) const {
    const SumLayout& blind = team.once(
        [&] { return SumLayout(spans(), kMostLow<Number>, points, takes_riders(voxels.count)); });
    const SumLayout& layout =
        blind.planes <= kMostBlindPlanes ? blind : thinned<Number>(team, voxels, blind);
    const std::int64_t words = std::int64_t{layout.planes} * voxels.count;
    std::int32_t rows = voxels.count;
    if (words <= capacity) {
      const Sums sums{bundle, layout, voxels, memory};
      team.for_each(words - std::int64_t{kLanes} * voxels.count,
                    [planes = sums.in_plane(kLanes, 0)](std::int64_t i) { planes[i] = 0; });
      add_points(team, Adder<Number>(sums), points);
      team.meet();
      Outputs own = outputs;
      if (own.counts == nullptr) {
        own = {memory, layout.rider_bits, outputs.places};
        if (own.places != nullptr) rows = place_rows(team, own, voxels.count);
      }
      team.for_each(voxels.count, WriteMeans<Number>{sums, own, &report->crowded});
    }
    if (!team.leads()) return;
    report->words = words;
    report->rows = rows;
    report->rider_bits = layout.rider_bits;
  }

  [[nodiscard]] bool is_done(const Averaged& tried) const {
    return tried.crowded == 0 && tried.words <= capacity;
  }

  /// The sums of `term(lane, number)` over the points that are in a voxel.
  template <class T, class Number, class Team, class Term>
  ALIDADE_FN decltype(auto) sum_of(Team& team, const Ranks& voxels, const Term& term) const {
    struct Fetched {
      decltype(Channel{}.read<Number>(0)) values[kLanes];
      std::uint32_t bit;
    };
    const auto fetch = [&](std::int64_t point) {
      Fetched fetched{{}, voxels.bits[point]};
      ALIDADE_UNROLL
      for (int k = 0; k < kLanes; ++k) fetched.values[k] = bundle.channels[k].read<Number>(point);
      return fetched;
    };
    return team.template reduce<ByLane<T>>(points, fetch, [&](const Fetched& fetched) {
      ByLane<T> terms;
      if (fetched.bit == kNoBit) return terms;
      ALIDADE_UNROLL
      for (int k = 0; k < kLanes; ++k) terms.of[k] = term(k, exact_of(fetched.values[k]));
      return terms;
    });
  }

 private:
  /// With more, a pass finds which are in use. So a tiny outlier costs only its own digits.
  static constexpr int kMostBlindPlanes = 3 * kLanes;

  /// Not where a voxel with eight times the mean of points would be too crowded.
  [[nodiscard]] ALIDADE_FN bool takes_riders(std::int32_t voxels) const {
    return bundle.riders[0].from.data != nullptr && points >> (kCrowdBits - 3) < voxels;
  }

  template <class Number, class Team>
  ALIDADE_FN decltype(auto) thinned(Team& team, const Ranks& voxels, const SumLayout& blind) const {
    const ByLane<DigitSet>& used = sum_of<DigitSet, Number>(
        team, voxels, [&](int lane, const Exact& each) { return blind.lanes[lane].used_by(each); });
    return team.once([&] { return blind.only(used); });
  }

  template <class Team>
  ALIDADE_FN std::int32_t place_rows(Team& team, const Outputs& all, std::int32_t voxels) const {
    const std::int32_t rows = team.exclusive_sum(
        voxels + 1,
        [=, least = least_points](std::int64_t voxel) {
          return voxel < voxels && all.count(voxel) >= least ? 1 : 0;
        },
        [=](std::int64_t voxel, std::int32_t before) { all.places[voxel] = before; });
    team.meet();
    return rows;
  }
};

}  // namespace alidade::filters
