/// Factors on similarities. One as an error is its position, its angle-axis vector and the
/// logarithm of its scale.
#pragma once

#include <array>

#include <alidade/sdk.hpp>

namespace alidade::slam::sim3 {

/// Writes the error measurement^-1 (position, rotation, scale).
template <class T>
ALIDADE_FN bool compare(const double* measurement, const Vec3<T>& position,
                        const Quaternion<T>& rotation, const T& scale, T* residual) {
  const Quaternion<double> undo = Pose3::rotation(measurement).normalised().conjugate();
  (undo.rotate(position - Pose3::translation(measurement)) / measurement[7]).store(residual);
  (undo * rotation).log().store(residual + 3);
  residual[6] = log(scale / measurement[7]);
  return measurement[7] > 0;
}

/// The similarity measurement^-1 a^-1 b.
struct Between {
  static constexpr auto name = "sim3.between";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<7, Similarity3, Similarity3>;

  double measurement[8];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Between, measurement)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* a, const T* b, T* residual) const {
    return compare<T>(measurement, Pose3::from_parent(a, Pose3::translation(b)) / a[7],
                      Pose3::rotation(a).conjugate() * Pose3::rotation(b), b[7] / a[7], residual);
  }
};

/// The similarity measurement^-1 pose.
struct Prior {
  static constexpr auto name = "sim3.prior";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<7, Similarity3>;

  double measurement[8];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Prior, measurement)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* pose, T* residual) const {
    return compare(measurement, Pose3::translation(pose), Pose3::rotation(pose), pose[7], residual);
  }
};

}  // namespace alidade::slam::sim3
