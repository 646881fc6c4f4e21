// The means of a bundle's columns over each voxel's points.
#pragma once

#include <cstdint>
#include <type_traits>

#include <alidade/element_type.hpp>

#include "sums.hpp"

namespace alidade::filters {

/// Which voxels are in the output, and where.
struct Outputs {
  const Wide* counts;  ///< kLanes apart, and above the riders.
  std::int32_t rider_bits;
  std::int32_t* places;  ///< Null if all are; else the outputs before each voxel.

  [[nodiscard]] ALIDADE_FN std::int32_t count(std::int64_t voxel) const {
    return static_cast<std::int32_t>(counts[voxel * kLanes] >> rider_bits);
  }
  /// Negative for none.
  [[nodiscard]] ALIDADE_FN std::int32_t row(std::int32_t voxel) const {
    if (voxel < 0 || places == nullptr) return voxel;
    return places[voxel + 1] != places[voxel] ? places[voxel] : -1;
  }
};

/// Sets `mean` if a sum of two digits is a double, as nearly all sums of floats are. Its quotient
/// is then never so near a tie that rounding it again goes wrong.
ALIDADE_FN bool short_mean(const Digits& digits, std::int64_t first, std::int64_t second,
                           std::int32_t count, double& mean) {
  const auto head = static_cast<double>(first);
  const double tail = static_cast<double>(second) * power_of_two(-digits.width);
  const double sum = head + tail;
  mean = sum / count * power_of_two(digits.low);
  return (llabs(first) | llabs(second)) >> 52 == 0 && sum - head == tail && sum - tail == head;
}

/// Numbers that are not finite are left out, and the mean of none is NaN.
ALIDADE_FN LongReal mean_of(const Sums& sums, const Digits& digits, std::int32_t voxel,
                            std::int64_t first, std::int32_t count) {
  Wide further = 0;
  digits.for_each_further(INT32_MIN, [&](std::uint64_t /*bit*/, int plane, int /*power*/) {
    further |= *sums.in_plane(plane, voxel);
  });
  if (digits.gaps != 0)
    count -= static_cast<std::int32_t>(*sums.in_plane(digits.plane_of_gaps(), voxel));
  if (count == 0) return {NAN, 0};  // the sign of 0 / 0 would depend on the device
  // With a larger unit, the mean may be an integer with more digits than a double has.
  if (double mean = 0; further == 0 && digits.low <= 0 && short_mean(digits, first, 0, count, mean))
    return {mean, 0};

  // In units of the first digit that is not 0, so that no range of doubles overflows.
  LongReal sum;
  int unit = digits.low;
  sum.add(first, 1);
  digits.for_each_further(INT32_MIN, [&](std::uint64_t /*bit*/, int plane, int power) {
    if (sum.head == 0 && sum.tail == 0) unit = power;
    sum.add(static_cast<std::int64_t>(*sums.in_plane(plane, voxel)), scaled(1, power - unit));
  });
  const LongReal mean = sum.over(count);
  return {scaled(mean.head, unit), scaled(mean.tail, unit)};
}

/// In halves and rounded down, a mean or its root still rounds as it would have.
ALIDADE_FN std::uint8_t rider_mean(Mean kind, std::uint32_t sum, std::uint32_t count) {
  std::uint32_t halves = (kind == Mean::kOfSquares ? 4 : 2) * sum / count;
  if (kind == Mean::kOfSquares)
    halves = static_cast<std::uint32_t>(sqrtf(static_cast<float>(halves)));
  return static_cast<std::uint8_t>((halves + (kind == Mean::kRoundedDown ? 0 : 1)) / 2);
}

/// Lanes of the usual kind are written side by side, and the others one by one.
template <class Number>
struct WriteMeans {
  Sums sums;
  Outputs outputs;
  std::int32_t* crowded;

  ALIDADE_FN void operator()(std::int64_t index) const {
    // Backwards, since the last sums are still in the cache.
    const auto voxel = static_cast<std::int32_t>(sums.voxels.count - 1 - index);
    const int rider_bits = sums.layout.rider_bits;
    Wide firsts[kLanes];
    Wide seconds[kLanes];
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) {
      const Digits& digits = sums.layout.lanes[k];
      firsts[k] = sums.firsts(voxel)[k];
      seconds[k] = digits.further.bits == 1 ? *sums.in_plane(digits.first_plane, voxel) : 0;
    }
    const std::int32_t count = outputs.count(voxel);
    if (rider_bits != 0 && count >> kCrowdBits != 0) {
      *crowded = 1;
      return;
    }
    const std::int32_t row = outputs.row(voxel);
    if (row < 0) return;
    unsigned left = 0;
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) {
      const Channel& rider = sums.bundle.riders[k];
      if (rider_bits != 0 && rider.to.data != nullptr) {
        rider.to.at<std::uint8_t>(row) =
            rider_mean(rider.mean, firsts[k] % (1U << kRiderBits), count);
      }
      if (sums.bundle.channels[k].to.data == nullptr) continue;
      if (!write_usual(k, static_cast<std::int64_t>(firsts[k]) >> rider_bits,
                       static_cast<std::int64_t>(seconds[k]), count, row))
        left |= 1U << k;
    }
    for (; left != 0; left &= left - 1) write_any(bit_length(left & -left) - 1, voxel, count, row);
  }

  [[nodiscard]] ALIDADE_FN bool write_usual(int lane, std::int64_t first, std::int64_t second,
                                            std::int32_t count, std::int32_t row) const {
    if constexpr (std::is_floating_point_v<Number>) {
      const Column& to = sums.bundle.channels[lane].to;
      const Digits& digits = sums.layout.lanes[lane];
      if (to.type != element_type_of<Number>() || digits.further.bits > 1 || digits.gaps != 0)
        return false;
      double mean = 0;
      if (!short_mean(digits, first, second, count, mean)) return false;
      to.at<Number>(row) = static_cast<Number>(mean);
      return true;
    } else {
      return false;
    }
  }

  ALIDADE_FN void write_any(int lane, std::int32_t voxel, std::int32_t count,
                            std::int32_t row) const {
    const Channel& channel = sums.bundle.channels[lane];
    const auto word = static_cast<std::int64_t>(sums.firsts(voxel)[lane]);
    LongReal mean = mean_of(sums, sums.layout.lanes[lane], voxel, word >> sums.layout.rider_bits,
                            channel.from.data != nullptr ? count : 1);
    if (channel.mean == Mean::kOfSquares) mean = {sqrt(mean.head + mean.tail), 0};
    if (channel.mean == Mean::kRoundedDown) mean = {floor(mean.head + mean.tail), 0};
    clouds::with_type(channel.to.type, [&](auto zero) {
      channel.to.at<decltype(zero)>(row) = rounded<decltype(zero)>(mean);
    });
  }
};

}  // namespace alidade::filters
