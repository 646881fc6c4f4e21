/// The variable types "unit2", "unit3" and "unit4": directions. A step moves one along a great
/// circle by the step's length in radians.
#pragma once

#include <alidade/rotation.hpp>

namespace alidade {

/// Scales N numbers to unit length, unless they have it but for rounding. Zeros give NaN.
template <int N>
ALIDADE_FN void make_unit(double* value) {
  constexpr double kRounding = 2e-15;  // twice what the division below can leave
  double length2 = 0;
  ALIDADE_UNROLL
  for (int k = 0; k < N; ++k) length2 += value[k] * value[k];
  if (fabs(length2 - 1) <= kRounding) return;
  const double length = sqrt(length2);
  ALIDADE_UNROLL
  for (int k = 0; k < N; ++k) value[k] /= length;
}

template <int N>
struct UnitVector {
  static_assert(N >= 2 && N <= 4);
  static constexpr auto name = N == 2 ? "unit2" : (N == 3 ? "unit3" : "unit4");
  static constexpr int kSize = N;
  static constexpr int kTangentSize = N - 1;
  static constexpr double kIdentity[N] = {1};

  template <class T>
  ALIDADE_FN static void plus(const T* value, const T* step, T* moved) {
    const T x = squared_norm(step);
    const Stumpff s(value_of(x));
    const T cosine = chain(s.c0, -s.c1 / 2, x);
    const T sine_over_angle = chain(s.c1, (s.c3 - s.c2) / 2, x);
    ALIDADE_UNROLL
    for (int i = 0; i < N; ++i) {
      moved[i] = cosine * value[i] + sine_over_angle * tangent(value, step, i);
    }
  }

  template <class T>
  ALIDADE_FN static void first_order_plus(const T* value, const T* step, T* moved) {
    ALIDADE_UNROLL
    for (int i = 0; i < N; ++i) moved[i] = value[i] + tangent(value, step, i);
  }

  template <class T>
  ALIDADE_FN static void minus(const T* value, const T* origin, T* step) {
    T cosine = 0.0;
    ALIDADE_UNROLL
    for (int i = 0; i < N; ++i) cosine += value[i] * origin[i];
    ALIDADE_UNROLL
    for (int k = 0; k < kTangentSize; ++k) {
      step[k] = 0.0;
      ALIDADE_UNROLL
      for (int i = 0; i < N; ++i) step[k] += basis(origin, i, k) * value[i];
    }
    const T sine2 = squared_norm(step);
    if constexpr (N == 2) {
      step[0] = atan2(step[0], cosine);
    } else if (sine2 == 0.0 && cosine < 0.0) {
      step[0] += M_PI;  // every way leads to the opposite pole
    } else {
      const T stretch = angle_over_sine(sine2, cosine);
      ALIDADE_UNROLL
      for (int k = 0; k < kTangentSize; ++k) step[k] *= stretch;
    }
  }

  ALIDADE_FN static void normalise(double* value) { make_unit<N>(value); }

 private:
  /// Coordinate i of the tangent's axis k: anticlockwise in the plane, and otherwise a column of
  /// the reflection that swaps the value with the farther pole of the last axis.
  template <class T>
  ALIDADE_FN static T basis(const T* value, int i, int k) {
    if constexpr (N == 2) {
      return i == 0 ? -value[1] : value[0];
    } else {
      const T& last = value[N - 1];
      if (i == N - 1) return (last < 0.0 ? 1.0 : -1.0) * value[k];
      return (i == k ? 1.0 : 0.0) - value[i] * value[k] / (1.0 + fabs(last));
    }
  }

  template <class T>
  ALIDADE_FN static T tangent(const T* value, const T* step, int i) {
    T sum = 0.0;
    ALIDADE_UNROLL
    for (int k = 0; k < kTangentSize; ++k) sum += basis(value, i, k) * step[k];
    return sum;
  }

  template <class T>
  ALIDADE_FN static T squared_norm(const T* step) {
    T sum = 0.0;
    ALIDADE_UNROLL
    for (int k = 0; k < kTangentSize; ++k) sum += step[k] * step[k];
    return sum;
  }
};

}  // namespace alidade
