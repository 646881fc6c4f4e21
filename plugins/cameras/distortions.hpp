/// Distortions of an image plane: each moves the point (u, v) in place, given its kParameters
/// coefficients `k` in COLMAP's order.
#pragma once

#include <alidade/sdk.hpp>

namespace alidade::cameras {

/// 1 + k[0] x + k[1] x^2 + ..., with `Terms` coefficients.
template <int Terms, class T>
ALIDADE_FN T one_plus_series(const T* k, const T& x) {
  T sum = k[Terms - 1];
  ALIDADE_UNROLL
  for (int i = Terms - 2; i >= 0; --i) sum = k[i] + x * sum;
  return 1.0 + x * sum;
}

/// Scales the point, and adds the tangential terms of Brown and Conrady.
template <class T>
ALIDADE_FN void scale_and_decentre(const T& scale, const T& p1, const T& p2, const T& r2, T& u,
                                   T& v) {
  const T common = scale + 2.0 * (p2 * u + p1 * v);
  u = common * u + p2 * r2;
  v = common * v + p1 * r2;
}

template <int Terms>
struct Radial {
  static constexpr int kParameters = Terms;

  template <class T>
  ALIDADE_FN static void distort(const T* k, T& u, T& v) {
    if constexpr (Terms > 0) {
      const T scale = one_plus_series<Terms>(k, u * u + v * v);
      u *= scale;
      v *= scale;
    }
  }
};

/// k1, k2, p1, p2
struct RadialTangential {
  static constexpr int kParameters = 4;

  template <class T>
  ALIDADE_FN static void distort(const T* k, T& u, T& v) {
    const T r2 = u * u + v * v;
    scale_and_decentre(one_plus_series<2>(k, r2), k[2], k[3], r2, u, v);
  }
};

/// k1, k2, p1, p2, k3, and the denominator's k4, k5, k6
struct Rational {
  static constexpr int kParameters = 8;

  template <class T>
  ALIDADE_FN static void distort(const T* k, T& u, T& v) {
    const T r2 = u * u + v * v;
    const T above[3] = {k[0], k[1], k[4]};
    const T scale = one_plus_series<3>(above, r2) / one_plus_series<3>(k + 5, r2);
    scale_and_decentre(scale, k[2], k[3], r2, u, v);
  }
};

/// k1, k2, p1, p2, k3, k4, sx1, sy1
struct ThinPrism {
  static constexpr int kParameters = 8;

  template <class T>
  ALIDADE_FN static void distort(const T* k, T& u, T& v) {
    const T r2 = u * u + v * v;
    const T radial[4] = {k[0], k[1], k[4], k[5]};
    scale_and_decentre(one_plus_series<4>(radial, r2), k[2], k[3], r2, u, v);
    u += k[6] * r2;
    v += k[7] * r2;
  }
};

/// Six radial terms, and then on their result two tangential ones and four of a thin prism.
struct RadialThenThinPrism {
  static constexpr int kParameters = 12;

  template <class T>
  ALIDADE_FN static void distort(const T* k, T& u, T& v) {
    Radial<6>::distort(k, u, v);
    const T r2 = u * u + v * v;
    scale_and_decentre<T>(1.0, k[7], k[6], r2, u, v);
    u += r2 * (k[8] + r2 * k[9]);
    v += r2 * (k[10] + r2 * k[11]);
  }
};

/// Devernay and Faugeras' field of view, omega.
struct FieldOfView {
  static constexpr int kParameters = 1;

  template <class T>
  ALIDADE_FN static void distort(const T* k, T& u, T& v) {
    // COLMAP's two approximations and their reach. Stored models were fitted with them.
    constexpr double kSmall = 1e-4;
    const T& omega = k[0];
    const T r2 = u * u + v * v;
    T scale;
    if (omega * omega < kSmall) {
      scale = 1.0 + omega * omega * (r2 / 3.0 - 1.0 / 12);
    } else {
      const T width = 2.0 * tan(0.5 * omega);
      const T x = r2 * width * width;
      scale = width / omega * (r2 < kSmall ? 1.0 - x / 3.0 : angle_over_sine<T>(x, 1.0));
    }
    u *= scale;
    v *= scale;
  }
};

}  // namespace alidade::cameras
