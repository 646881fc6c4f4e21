// Sums of four columns over each voxel's points.
//
// A column's numbers are cut into digits at fixed powers of two, and each digit is summed in a
// 64-bit integer. So a sum is exact and has the same bits in any order. Nearly all the work is in
// the first digits, and those of the four lanes share a sector of memory.
//
// While voxels have few points, a first digit leaves room in its word for a rider: a column of
// bytes. Then a position, a colour and the count are one update of one sector.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "ranking.hpp"
#include "streaming.hpp"

namespace alidade::filters {

using clouds::Column;

enum class Mean : std::uint8_t { kPlain, kOfSquares, kRoundedDown };

/// In place of float or double, where a bundle's types are mixed or its numbers are squared.
struct AnyNumber {};

struct Channel {
  Column from;  ///< Without data, it counts the points.
  Column to;
  Mean mean = Mean::kPlain;

  /// As a Number, or as an Exact if that is AnyNumber.
  template <class Number>
  [[nodiscard]] ALIDADE_FN auto read(std::int64_t point) const {
    if constexpr (std::is_same_v<Number, AnyNumber>) {
      if (from.data == nullptr) return exact_of(1U);
      return clouds::with_type(from.type, [&](auto zero) {
        return exact_of(from.at<decltype(zero)>(point), mean == Mean::kOfSquares);
      });
    } else {
      return from.data != nullptr ? streamed(from.at<Number>(point)) : Number{1};
    }
  }
};

constexpr int kLanes = 4;

struct Bundle {
  Channel channels[kLanes];
  Channel riders[kLanes];  ///< From the first lane on.
};

/// A value for each lane.
template <class T>
struct ByLane {
  T of[kLanes]{};

  ALIDADE_FN ByLane operator+(ByLane other) const {
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) other.of[k] = of[k] + other.of[k];
    return other;
  }
};

/// A bit for each digit after the first. Those beyond 64 are dropped, which takes 2^30 points and
/// numbers that are 2^2080 apart.
struct DigitSet {
  std::uint64_t bits = 0;

  ALIDADE_FN DigitSet operator+(DigitSet other) const { return {bits | other.bits}; }
  [[nodiscard]] ALIDADE_FN int size() const {
    return static_cast<int>(count_ones(bits >> 32) + count_ones(static_cast<std::uint32_t>(bits)));
  }
};

/// How one lane's numbers are cut, and where their sums are.
struct Digits {
  std::int32_t low;    ///< The power of two that the first digit counts.
  std::int32_t width;  ///< Of the further ones.
  DigitSet further;    ///< Each has a plane, with a sum for each voxel.
  std::int32_t gaps;   ///< 1 if one more plane counts the numbers that are not finite.
  std::int32_t first_plane;

  /// Calls `visit(bit, plane, power)` for each further digit that reaches above the power `floor`.
  template <class Visit>
  ALIDADE_FN void for_each_further(int floor, const Visit& visit) const {
    int power = low;
    int plane = first_plane;
    for (std::uint64_t bit = 1; bit - 1 < further.bits && power > floor; bit <<= 1) {
      power -= width;
      if ((further.bits & bit) != 0) visit(bit, plane++, power);
    }
  }
  [[nodiscard]] ALIDADE_FN DigitSet used_by(const Exact& number) const {
    DigitSet used;
    for_each_further(number.exponent, [&](std::uint64_t bit, int /*plane*/, int power) {
      if (digit_of(number, power, width) != 0) used.bits |= bit;
    });
    return used;
  }
  [[nodiscard]] ALIDADE_FN int plane_of_gaps() const { return first_plane + further.size(); }
};

/// A voxel must have fewer than 2 to this power of points if there are riders. Each bit more takes
/// two from the first digit; at 29 bits, floats down to about 1/50 of the greatest need no second.
constexpr int kCrowdBits = 9;
constexpr int kRiderBits = 16 + kCrowdBits;

/// The first digit's unit and its inverse must be numbers of the type.
template <class Number>
constexpr int kMostLow = std::is_same_v<Number, float> ? 126 : 1022;

struct SumLayout {
  Digits lanes[kLanes];
  std::int32_t rider_bits;  ///< 0 without riders.
  std::int32_t planes;      ///< With the first words as kLanes of them.

  ALIDADE_FN SumLayout(const ByLane<BitSpan>& spans, int most_low, std::int32_t points, bool riders)
      : rider_bits(riders ? kRiderBits : 0) {
    const int width = 63 - bit_length(points | 1);
    const int first_width = riders ? 63 - kCrowdBits - kRiderBits : width;
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) {
      const BitSpan& span = spans.of[k];
      // A lone digit is in units of the lowest bit, so that a count is a plain integer.
      const int low = span.low < span.high ? std::max(span.high - first_width, span.low) : 0;
      lanes[k] = {std::clamp(low, -most_low, most_low), width, {}, span.gaps, 0};
      for (int power = lanes[k].low; power > span.low; power -= width)
        lanes[k].further.bits = 2 * lanes[k].further.bits + 1;
    }
    place_planes();
  }

  [[nodiscard]] ALIDADE_FN SumLayout only(const ByLane<DigitSet>& used) const {
    SumLayout fewer = *this;
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) fewer.lanes[k].further = used.of[k];
    fewer.place_planes();
    return fewer;
  }

 private:
  ALIDADE_FN void place_planes() {
    planes = kLanes;
    ALIDADE_UNROLL
    for (Digits& lane : lanes) {
      lane.first_plane = planes;
      planes += lane.further.size() + lane.gaps;
    }
  }
};

/// A bundle's sums: kLanes first words for each voxel, then the planes.
struct Sums {
  const Bundle& bundle;
  const SumLayout& layout;
  Ranks voxels;
  Wide* memory;

  [[nodiscard]] ALIDADE_FN Wide* firsts(std::int64_t voxel) const {
    return memory + voxel * kLanes;
  }
  [[nodiscard]] ALIDADE_FN Wide* in_plane(std::int64_t plane, std::int64_t voxel) const {
    return memory + plane * voxels.count + voxel;
  }
};

}  // namespace alidade::filters
