// The grid: a point's cell is floor(x * (1 / leaf)) on each axis, in the cloud's own precision, as
// in PCL.
#pragma once

#include <cstdint>
#include <limits>

#include "votes.hpp"

namespace alidade::filters {

template <class T>
struct Cells {
  clouds::Vectors<T> positions;
  Triple<T> per_unit;
  Parts least{};

  /// Cells are numbered one by one while the type holds every integer, and then by the values that
  /// it holds. So any extent fits in 64 bits.
  [[nodiscard]] ALIDADE_FN static std::uint64_t ordinal(T scaled) {
    constexpr std::int64_t kWhole = std::int64_t{1} << std::numeric_limits<T>::digits;
    using Integer = std::conditional_t<std::is_same_v<T, float>, std::int32_t, std::int64_t>;
    constexpr auto kLast = static_cast<T>(kWhole);
    if (fabs(scaled) < kLast) return ordinal_of(static_cast<Integer>(floor(scaled)));
    const std::int64_t whole = scaled < 0 ? -kWhole : kWhole;
    return ordinal_of(whole) + (ordinal_of(scaled) - ordinal_of(static_cast<T>(whole)));
  }

  ALIDADE_FN bool operator()(std::int64_t point, Parts& parts) const {
    const Triple<T> position = positions[point];
    if (!position.is_finite()) return false;
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k) parts[k] = ordinal(position[k] * per_unit[k]) - least[k];
    return true;
  }
};

/// What one pass learns of the finite points.
template <class T>
struct Survey {
  Triple<T> least{{INFINITY, INFINITY, INFINITY}}, greatest{{-INFINITY, -INFINITY, -INFINITY}};
  Triple<T> smallest{{INFINITY, INFINITY, INFINITY}};  ///< In magnitude, but for 0.
  std::int32_t count = 0;

  ALIDADE_FN Survey operator+(Survey other) const {
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k) {
      other.least[k] = least[k] < other.least[k] ? least[k] : other.least[k];
      other.greatest[k] = greatest[k] > other.greatest[k] ? greatest[k] : other.greatest[k];
      other.smallest[k] = smallest[k] < other.smallest[k] ? smallest[k] : other.smallest[k];
    }
    other.count += count;
    return other;
  }

  [[nodiscard]] BitSpan span(int axis) const {
    BitSpan used = BitSpan(exact_of(least[axis])) + BitSpan(exact_of(greatest[axis]));
    if (isfinite(smallest[axis])) used.low = exact_of(smallest[axis]).exponent;
    return used;
  }
};

template <class T>
struct SurveyPoint {
  clouds::Vectors<T> positions;

  ALIDADE_FN Survey<T> operator()(std::int64_t point) const {
    const Triple<T> position = positions[point];
    if (!position.is_finite()) return {};
    const auto size = [&](int k) {
      return position[k] != 0 ? static_cast<T>(fabs(position[k])) : T{INFINITY};
    };
    return {position, position, {{size(0), size(1), size(2)}}, 1};
  }
};

}  // namespace alidade::filters
