/// The variable types of rotations and poses, for a factor's Shape. A pose is parent_from_own.
///
/// A step adds to the position in the parent's axes, so a fixed coordinate keeps its bits. It turns
/// the pose in its own frame about its own origin, so a scene far from the parent's origin is as
/// well conditioned as one near it.
#pragma once

#include <alidade/quaternion.hpp>
#include <alidade/unit_vector.hpp>

namespace alidade {

/// An angle in radians.
struct Rotation2 {
  static constexpr auto name = "so2";
  static constexpr int kSize = 1;
  static constexpr int kTangentSize = 1;
  static constexpr double kIdentity[kSize] = {0};

  /// An angle that does not move keeps its bits, even outside [-pi, pi).
  template <class T>
  ALIDADE_FN static void plus(const T* value, const T* step, T* moved) {
    const T sum = value[0] + step[0];
    moved[0] = step[0] == 0.0 ? sum : wrap_angle(sum);
  }
  template <class T>
  ALIDADE_FN static void minus(const T* value, const T* origin, T* step) {
    step[0] = wrap_angle(value[0] - origin[0]);
  }
};

/// (x, y, angle)
struct Pose2 {
  static constexpr auto name = "se2";
  static constexpr auto g2o_tag = "VERTEX_SE2";
  static constexpr int kSize = 3;
  static constexpr int kTangentSize = 3;
  static constexpr int kAdditiveSize = 2;
  static constexpr double kIdentity[kSize] = {0, 0, 0};

  template <class T>
  ALIDADE_FN static void plus(const T* value, const T* step, T* moved) {
    moved[0] = value[0] + step[0];
    moved[1] = value[1] + step[1];
    Rotation2::plus(value + 2, step + 2, moved + 2);
  }
  template <class T>
  ALIDADE_FN static void minus(const T* value, const T* origin, T* step) {
    step[0] = value[0] - origin[0];
    step[1] = value[1] - origin[1];
    Rotation2::minus(value + 2, origin + 2, step + 2);
  }
};

/// (qx, qy, qz, qw). A step is an angle-axis vector.
struct Rotation3 {
  static constexpr auto name = "so3";
  static constexpr int kSize = 4;
  static constexpr int kTangentSize = 3;
  static constexpr double kIdentity[kSize] = {0, 0, 0, 1};

  template <class T>
  ALIDADE_FN static void plus(const T* value, const T* step, T* moved) {
    (quaternion(value) * Quaternion<T>::exp(vec3(step))).store(moved);
  }
  template <class T>
  ALIDADE_FN static void first_order_plus(const T* value, const T* step, T* moved) {
    (quaternion(value) * Quaternion<T>{0.5 * vec3(step), 1.0}).store(moved);
  }
  template <class T>
  ALIDADE_FN static void minus(const T* value, const T* origin, T* step) {
    (quaternion(origin).conjugate() * quaternion(value)).log().store(step);
  }
  ALIDADE_FN static void normalise(double* value) { make_unit<4>(value); }
};

/// (x, y, z, qx, qy, qz, qw)
struct Pose3 {
  static constexpr auto name = "se3";
  static constexpr auto g2o_tag = "VERTEX_SE3:QUAT";
  static constexpr int kSize = 7;
  static constexpr int kTangentSize = 6;
  static constexpr int kAdditiveSize = 3;
  static constexpr double kIdentity[kSize] = {0, 0, 0, 0, 0, 0, 1};

  template <class T>
  ALIDADE_FN static Vec3<T> translation(const T* pose) {
    return vec3(pose);
  }
  template <class T>
  ALIDADE_FN static Quaternion<T> rotation(const T* pose) {
    return quaternion(pose + 3);
  }
  /// A point of the pose's own frame in its parent's, and the reverse.
  template <class T, class U>
  ALIDADE_FN static auto to_parent(const T* pose, const Vec3<U>& point) {
    return rotation(pose).rotate(point) + translation(pose);
  }
  template <class T, class U>
  ALIDADE_FN static auto from_parent(const T* pose, const Vec3<U>& point) {
    return rotation(pose).rotate_back(point - translation(pose));
  }

  template <class T>
  ALIDADE_FN static void plus(const T* value, const T* step, T* moved) {
    (vec3(value) + vec3(step)).store(moved);
    Rotation3::plus(value + 3, step + 3, moved + 3);
  }
  template <class T>
  ALIDADE_FN static void first_order_plus(const T* value, const T* step, T* moved) {
    (vec3(value) + vec3(step)).store(moved);
    Rotation3::first_order_plus(value + 3, step + 3, moved + 3);
  }
  template <class T>
  ALIDADE_FN static void minus(const T* value, const T* origin, T* step) {
    (vec3(value) - vec3(origin)).store(step);
    Rotation3::minus(value + 3, origin + 3, step + 3);
  }
  ALIDADE_FN static void normalise(double* value) { Rotation3::normalise(value + 3); }
};

/// A Pose3 and then a scale: a point p of its own frame is at scale R p + t. The last coordinate of
/// a step adds to the scale's logarithm.
struct Similarity3 {
  static constexpr auto name = "sim3";
  static constexpr int kSize = 8;
  static constexpr int kTangentSize = 7;
  static constexpr int kAdditiveSize = 3;
  static constexpr double kIdentity[kSize] = {0, 0, 0, 0, 0, 0, 1, 1};

  template <class T>
  ALIDADE_FN static void plus(const T* value, const T* step, T* moved) {
    Pose3::plus(value, step, moved);
    moved[7] = value[7] * exp(step[6]);
  }
  template <class T>
  ALIDADE_FN static void first_order_plus(const T* value, const T* step, T* moved) {
    Pose3::first_order_plus(value, step, moved);
    moved[7] = value[7] * (1.0 + step[6]);
  }
  template <class T>
  ALIDADE_FN static void minus(const T* value, const T* origin, T* step) {
    Pose3::minus(value, origin, step);
    step[6] = log(value[7] / origin[7]);
  }
  ALIDADE_FN static void normalise(double* value) {
    Pose3::normalise(value);
    if (value[7] <= 0) value[7] = NAN;
  }
};

}  // namespace alidade
