// The grid: a point's cell is floor(x * (1 / leaf)) on each axis, in the cloud's own precision, as
// in PCL.
#pragma once

#include <cstdint>
#include <limits>

#include "ranking.hpp"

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

  [[nodiscard]] ALIDADE_FN Triple<T> fetch(std::int64_t point) const { return positions[point]; }
  ALIDADE_FN bool split(const Triple<T>& position, Parts& parts) const {
    if (!position.is_finite()) return false;
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k) parts[k] = ordinal(position[k] * per_unit[k]) - least[k];
    return true;
  }
};

/// Of numbers that are not NaN, in the way that is one instruction on each device.
template <class T>
ALIDADE_FN T lesser(T a, T b) {
#ifdef __CUDA_ARCH__
  return fmin(a, b);
#else
  return a < b ? a : b;
#endif
}

template <class T>
ALIDADE_FN T greater(T a, T b) {
#ifdef __CUDA_ARCH__
  return fmax(a, b);
#else
  return a > b ? a : b;
#endif
}

/// What one pass learns of the finite points.
template <class T>
struct Survey {
  Triple<T> least{{INFINITY, INFINITY, INFINITY}}, greatest{{-INFINITY, -INFINITY, -INFINITY}};
  Triple<T> smallest{{INFINITY, INFINITY, INFINITY}};  ///< In magnitude, but for 0.
  std::int32_t count = 0;

  ALIDADE_FN Survey operator+(Survey other) const {
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k) {
      other.least[k] = lesser(least[k], other.least[k]);
      other.greatest[k] = greater(greatest[k], other.greatest[k]);
      other.smallest[k] = lesser(smallest[k], other.smallest[k]);
    }
    other.count += count;
    return other;
  }

  [[nodiscard]] ALIDADE_FN BitSpan span(int axis) const {
    BitSpan used;
    if (!isfinite(smallest[axis])) return used;
    const T largest = greater(-least[axis], greatest[axis]);
    used.low = exact_of(smallest[axis]).exponent;
    used.high = exact_of(largest).exponent + std::numeric_limits<T>::digits;
    return used;
  }
};

#if __CUDA_ARCH__ >= 800
/// As integers that sort the same, each number takes one instruction in place of five shuffles.
__device__ inline Survey<float> warp_sum(Survey<float> survey) {
  using kernel::kWholeWarp;
  using matching::real_distance, matching::real_score;
  ALIDADE_UNROLL
  for (int k = 0; k < 3; ++k) {
    survey.least[k] = real_distance(__reduce_min_sync(kWholeWarp, real_score(survey.least[k])));
    survey.greatest[k] =
        real_distance(__reduce_max_sync(kWholeWarp, real_score(survey.greatest[k])));
    survey.smallest[k] =
        real_distance(__reduce_min_sync(kWholeWarp, real_score(survey.smallest[k])));
  }
  survey.count = warp_sum(survey.count);
  return survey;
}
#endif

template <class T>
ALIDADE_FN Survey<T> survey_of(const Triple<T>& position) {
  if (!position.is_finite()) return {};
  const auto size = [&](int k) {
    return position[k] != 0 ? static_cast<T>(fabs(position[k])) : T{INFINITY};
  };
  return {position, position, {{size(0), size(1), size(2)}}, 1};
}

/// The box of cells round the finite points.
struct CellBox {
  Parts least{}, size{};           ///< The size less 1.
  std::int32_t endless_axis = -1;  ///< One on which a point's cell is not finite.

  template <class T>
  ALIDADE_FN CellBox(const Survey<T>& survey, const Triple<T>& per_unit) {
    if (survey.count == 0) return;
    ALIDADE_UNROLL
    for (int k = 2; k >= 0; --k) {
      const T low = survey.least[k] * per_unit[k];
      const T high = survey.greatest[k] * per_unit[k];
      if (!isfinite(low) || !isfinite(high)) endless_axis = k;
      least[k] = Cells<T>::ordinal(low);
      size[k] = Cells<T>::ordinal(high) - least[k];
    }
  }
};

}  // namespace alidade::filters
