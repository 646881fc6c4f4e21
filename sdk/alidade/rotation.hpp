/// Rotation by an angle-axis vector w, for doubles and duals. With x = |w|^2,
///
///   R p = c0 p + c1 (w x p) + c2 (w . p) w,
///
/// where c_k(x) = sum over n of (-x)^n / (2n + k)! are Stumpff's functions: c0 = cos |w|,
/// c1 = sin |w| / |w|, and c_k = 1 / k! - x c_(k+2). They are smooth in x, so the angle 0 is no
/// special case, and their series needs no root, sine or division.
#pragma once

#include <alidade/dual.hpp>

namespace alidade {

template <class A, class B>
ALIDADE_FN auto dot3(const A* a, const B* b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// `result` must not overlap the inputs.
template <class T>
ALIDADE_FN void cross3(const T* a, const T* b, T* result) {
  result[0] = a[1] * b[2] - a[2] * b[1];
  result[1] = a[2] * b[0] - a[0] * b[2];
  result[2] = a[0] * b[1] - a[1] * b[0];
}

/// result = plain p + across (w x p) + along (w . p) w. A rotation, its inverse and their Jacobians
/// all have this form. `result` may be `p`.
template <class T>
ALIDADE_FN void apply_about_axis(const T* w, const T& plain, const T& across, const T& along,
                                 const T* p, T* result) {
  T cross[3];
  cross3(w, p, cross);
  const T axial = along * dot3(w, p);
  ALIDADE_UNROLL
  for (int i = 0; i < 3; ++i) result[i] = plain * p[i] + across * cross[i] + axial * w[i];
}

struct Stumpff {
  ALIDADE_FN explicit Stumpff(double x) {
    if (x < kSeriesReach) {
      c3 = series<3>(x);
      c4 = series<4>(x);
      c1 = 1 - x * c3;
      c2 = 0.5 - x * c4;
      c0 = 1 - x * c2;
    } else {
      const double angle = sqrt(x);
      c0 = cos(angle);
      c1 = sin(angle) / angle;
      c2 = (1 - c0) / x;
      c3 = (1 - c1) / x;
      c4 = (0.5 - c2) / x;
    }
  }

  double c0, c1, c2, c3, c4;

 private:
  // Up to an angle of 3.3, a little past pi, the first term left out is below 1e-18.
  static constexpr double kSeriesReach = 11;
  static constexpr int kTerms = 14;

  template <int K, int Term = 0>
  ALIDADE_FN static double series(double x) {
    if constexpr (Term == kTerms) {
      return 0;
    } else {
      constexpr double kCoefficient = 1 / factorial(2 * Term + K);
      return kCoefficient - x * series<K, Term + 1>(x);
    }
  }
  ALIDADE_FN static constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
};

/// Rotates `point` by |angle_axis| radians about `angle_axis`. `result` may be `point`.
template <class T>
ALIDADE_FN void angle_axis_rotate_point(const T* angle_axis, const T* point, T* result) {
  const T x = dot3(angle_axis, angle_axis);
  const Stumpff s(value_of(x));
  apply_about_axis<T>(angle_axis, chain(s.c0, -s.c1 / 2, x), chain(s.c1, (s.c3 - s.c2) / 2, x),
                      chain(s.c2, s.c4 - s.c3 / 2, x), point, result);
}

/// The same angle in [-pi, pi). One that is there keeps its bits.
template <class T>
ALIDADE_FN T wrap_angle(const T& angle) {
  return angle - 2 * M_PI * floor((value_of(angle) + M_PI) / (2 * M_PI));
}

/// atan2(s, c) / s, given s^2 and c. It is smooth at the angle 0, where a root of s^2 is not.
template <class T>
ALIDADE_FN T angle_over_sine(const T& sine2, const T& cosine) {
  // Below this squared tangent, the first term left out is under 1e-20.
  constexpr double kSeriesReach = 1e-4;
  const double x = value_of(sine2);
  const double c = value_of(cosine);
  const double by_cosine = -1 / (x + c * c);
  double ratio = 0;
  double by_sine2 = 0;
  if (c > 0 && x < kSeriesReach * c * c) {
    const double secant = 1 / c;
    const double t = x * secant * secant;
    ratio = secant * (1 - t * (1.0 / 3 - t * (1.0 / 5 - t * (1.0 / 7 - t * (1.0 / 9)))));
    by_sine2 = secant * secant * secant * (t * (2.0 / 5 - t * (3.0 / 7 - t * (4.0 / 9))) - 1.0 / 3);
  } else {
    const double s = sqrt(x);
    ratio = atan2(s, c) / s;
    by_sine2 = -(c * by_cosine + ratio) / (2 * x);
  }
  return chain(ratio, by_sine2, sine2, by_cosine, cosine);
}

}  // namespace alidade
