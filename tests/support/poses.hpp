// Poses as Eigen's transforms, the reference for the shipped plugins' geometry.
#pragma once

#include <Eigen/Geometry>

#include "tests/support/factor_check.hpp"

namespace alidade::test {

inline Eigen::Vector3d point_of(const Values& values, int first = 0) {
  return Eigen::Vector3d(&values[first]);
}
inline Eigen::Quaterniond rotation_of(const Values& values, int first = 0) {
  return Eigen::Quaterniond(&values[first]).normalized();
}
inline Eigen::Quaterniond turn_by(const Eigen::Vector3d& angle_axis) {
  return Eigen::Quaterniond(Eigen::AngleAxisd(angle_axis.norm(), angle_axis.normalized()));
}
inline Eigen::Vector3d angle_axis_of(const Eigen::Matrix3d& rotation) {
  const Eigen::AngleAxisd turn(rotation);
  return turn.angle() * turn.axis();
}

/// Of an "se3" or a "sim3".
inline Eigen::Affine3d transform_of(const Values& pose) {
  Eigen::Affine3d transform(rotation_of(pose, 3));
  transform.linear() *= pose.size() == 8 ? pose[7] : 1;
  transform.translation() = point_of(pose);
  return transform;
}

template <class Vector>
Values values_of(const Eigen::MatrixBase<Vector>& vector) {
  const auto& plain = vector.eval();
  return {plain.data(), plain.data() + plain.size()};
}

}  // namespace alidade::test
