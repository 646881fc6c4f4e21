// The plane that fits points best, from their covariance.
#pragma once

#include <alidade/vec3.hpp>

namespace alidade::neighbours {

/// By Jacobi's rotations. The closed form loses half the digits where two spreads are alike.
class Plane {
 public:
  /// xx, xy, xz, yy, yz, zz
  ALIDADE_FN explicit Plane(const double* covariance) {
    const double trace = covariance[0] + covariance[3] + covariance[5];
    const double unit = trace > 0 ? 1 / trace : 0;
    // Each of the others is named for the axis that it leaves out.
    double along[3]{unit * covariance[0], unit * covariance[3], unit * covariance[5]};
    double across[3]{unit * covariance[4], unit * covariance[2], unit * covariance[1]};
    Vec3<double> axes[3]{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int sweep = 0; sweep < kMostSweeps && vec3(across).squared_norm() > kNothing; ++sweep) {
      ALIDADE_UNROLL
      for (int k = 0; k < 3; ++k) turn_about(k, along, across, axes);
    }
    normal = axes[2];
    curvature = along[2];
    ALIDADE_UNROLL
    for (int k = 0; k < 2; ++k) {
      if (along[k] < curvature) normal = axes[k];
      if (along[k] < curvature) curvature = along[k];
    }
    curvature = curvature > 0 ? curvature : 0;
    const double pairs = along[0] * along[1] + along[1] * along[2] + along[2] * along[0];
    if (pairs > kThinnest) return;
    normal = {NAN, NAN, NAN};
    curvature = NAN;
  }

  Vec3<double> normal;  ///< NaN for points on one line.
  double curvature;     ///< The share of the variance that is along the normal.

 private:
  /// A line is a million times as long as it is wide.
  static constexpr double kThinnest = 1e-12;
  static constexpr int kMostSweeps = 12;
  static constexpr double kNothing = 1e-28;

  ALIDADE_FN static void turn_about(int k, double* along, double* across, Vec3<double>* axes) {
    const int p = (k + 1) % 3;
    const int q = (k + 2) % 3;
    if (across[k] * across[k] < kNothing / 4) return;
    const double half = (along[q] - along[p]) / 2;
    const double tangent =
        across[k] / (half + copysign(sqrt(half * half + across[k] * across[k]), half));
    const double cosine = 1 / sqrt(1 + tangent * tangent);
    const double sine = tangent * cosine;
    along[p] -= tangent * across[k];
    along[q] += tangent * across[k];
    across[k] = 0;
    const double with_p = across[q];
    across[q] = cosine * with_p - sine * across[p];
    across[p] = sine * with_p + cosine * across[p];
    const Vec3<double> first = axes[p];
    axes[p] = cosine * first - sine * axes[q];
    axes[q] = sine * first + cosine * axes[q];
  }
};

}  // namespace alidade::neighbours
