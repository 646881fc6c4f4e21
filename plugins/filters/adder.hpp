// Cuts points into what they add to their voxels' sums.
#pragma once

#include <cstdint>
#include <type_traits>

#include "sums.hpp"

namespace alidade::filters {

template <class Number>
class Adder {
  using Value = decltype(Channel{}.read<Number>(0));
  using Real = std::conditional_t<std::is_same_v<Number, float>, float, double>;

 public:
  struct Point {
    Value values[kLanes];
    std::uint32_t bytes[kLanes];
  };

  ALIDADE_FN explicit Adder(const Sums& sums) : sums_(sums), rider_bits_(sums.layout.rider_bits) {
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) {
      units_[k] = static_cast<Real>(power_of_two(sums.layout.lanes[k].low));
      per_units_[k] = static_cast<Real>(power_of_two(-sums.layout.lanes[k].low));
    }
  }

  [[nodiscard]] ALIDADE_FN const Sums& sums() const { return sums_; }

  [[nodiscard]] ALIDADE_FN Point fetch(std::uint32_t point) const {
    Point fetched{};
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) {
      fetched.values[k] = sums_.bundle.channels[k].template read<Number>(point);
      const Column& rider = sums_.bundle.riders[k].from;
      if (rider_bits_ != 0 && rider.data != nullptr)
        fetched.bytes[k] = streamed(rider.at<std::uint8_t>(point));
    }
    return fetched;
  }

  /// Sets what to add to the first words, and returns a bit for each lane that may have more.
  ALIDADE_FN unsigned cut(const Point& point, Wide (&words)[kLanes]) const {
    unsigned more = 0;
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) {
      std::int64_t digit = 0;
      if (!first_digit(point.values[k], k, digit)) more |= 1U << k;
      const std::uint32_t byte = point.bytes[k];
      words[k] = static_cast<Wide>(digit) << rider_bits_ |
                 (sums_.bundle.riders[k].mean == Mean::kOfSquares ? byte * byte : byte);
    }
    return more;
  }

  /// Calls `add(sum, term)` for what those lanes add to the planes.
  template <class Add>
  ALIDADE_FN void add_more(const Point& point, unsigned more, std::int32_t voxel,
                           const Add& add) const {
    if (more == 0) return;
    ALIDADE_UNROLL
    for (int k = 0; k < kLanes; ++k) {
      if ((more >> k & 1) == 0) continue;
      if (std::int64_t digit = 0; second_digit(point.values[k], k, digit)) {
        add(sums_.in_plane(sums_.layout.lanes[k].first_plane, voxel), static_cast<Wide>(digit));
        continue;
      }
      const Exact number = exact_of(point.values[k]);
      const Digits& digits = sums_.layout.lanes[k];
      if (!number.finite) {
        add(sums_.in_plane(digits.plane_of_gaps(), voxel), 1);
        continue;
      }
      digits.for_each_further(number.exponent, [&](std::uint64_t /*bit*/, int plane, int power) {
        const std::int64_t digit = digit_of(number, power, digits.width);
        if (digit != 0) add(sums_.in_plane(plane, voxel), static_cast<Wide>(digit));
      });
    }
  }

 private:
  /// True if it is the whole number.
  ALIDADE_FN bool first_digit(const Exact& number, int lane, std::int64_t& digit) const {
    const int low = sums_.layout.lanes[lane].low;
    digit = number.finite ? digit_of(number, low, 63) : 0;
    return number.finite && (number.exponent >= low || number.magnitude == 0);
  }
  ALIDADE_FN bool first_digit(Real number, int lane, std::int64_t& digit) const {
    const Real whole = trunc((isfinite(number) ? number : 0) * per_units_[lane]);
    digit = static_cast<std::int64_t>(whole);
    return whole * units_[lane] == number;
  }

  /// True if it is all the rest, as it is for nearly every float near the origin.
  ALIDADE_FN bool second_digit(const Value& number, int lane, std::int64_t& digit) const {
    if constexpr (std::is_same_v<Value, float>) {
      const Digits& digits = sums_.layout.lanes[lane];
      if (!isfinite(number) || (digits.further.bits & 1) == 0) return false;
      const double rest = number - trunc(number * per_units_[lane]) * units_[lane];
      const double units = rest * power_of_two(digits.width - digits.low);
      digit = static_cast<std::int64_t>(units);
      return trunc(units) == units;
    } else {
      return false;
    }
  }

  Sums sums_;
  int rider_bits_;
  Real units_[kLanes], per_units_[kLanes];
};

}  // namespace alidade::filters
