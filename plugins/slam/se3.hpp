/// Factors on poses in space, with g2o's errors. A pose as an error is (x, y, z, qx, qy, qz) with
/// qw >= 0, so its rotation counts about half the angle.
#pragma once

#include <array>
#include <cstddef>

#include <alidade/sdk.hpp>

#include "distance.hpp"

namespace alidade::slam::se3 {

/// Writes the error measurement^-1 (position, rotation), and keeps what its Jacobians need.
struct PoseError {
  ALIDADE_FN PoseError(const double* measurement, const Vec3<double>& position,
                       const Quaternion<double>& rotation, double* residual)
      : undo(Pose3::rotation(measurement).normalised().conjugate()), turn(undo * rotation) {
    const double sign = turn.w < 0 ? -1 : 1;
    turn = {sign * turn.vec, sign * turn.w};
    undo.rotate(position - Pose3::translation(measurement)).store(residual);
    turn.vec.store(residual + 3);
  }

  /// By a turn after the error if `side` is 1, and by the inverse of one before it if it is -1.
  template <class T>
  [[nodiscard]] ALIDADE_FN Mat3<T> by_turn(double side) const {
    return Mat3<T>::skew((0.5 * turn.vec).cast<T>(), static_cast<T>(0.5 * side * turn.w));
  }

  Quaternion<double> undo, turn;
};

/// The pose measurement^-1 a^-1 b.
struct Between {
  static constexpr auto name = "se3.between";
  static constexpr auto g2o_tag = "EDGE_SE3:QUAT";
  using Shape = alidade::Shape<6, Pose3, Pose3>;

  double measurement[7];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Between, measurement)}; }

  ALIDADE_FN bool operator()(const double* a, const double* b, double* residual) const {
    compare(a, b, residual);
    return true;
  }

  template <class T>
  ALIDADE_FN bool linearize(const double* a, const double* b, double* residual, T* by_a,
                            T* by_b) const {
    const PoseError error = compare(a, b, residual);
    const Mat3<T> undo = error.undo.cast<T>().matrix();
    const Mat3<T> from_parent = (error.undo * Pose3::rotation(a).conjugate()).cast<T>().matrix();
    const Vec3<T> arm = Pose3::from_parent(a, Pose3::translation(b)).cast<T>();
    const Mat3<T> before = error.by_turn<T>(-1);
    const Mat3<T> after = error.by_turn<T>(1);
    ALIDADE_UNROLL
    for (std::ptrdiff_t row = 0; row < 3; ++row) {
      const std::ptrdiff_t position = 6 * row;
      const std::ptrdiff_t rotation = 6 * (3 + row);
      (-from_parent.rows[row]).store(by_a + position);
      undo.rows[row].cross(arm).store(by_a + position + 3);
      undo.apply_transposed(before.rows[row]).store(by_a + rotation + 3);
      from_parent.rows[row].store(by_b + position);
      after.rows[row].store(by_b + rotation + 3);
    }
    return true;
  }

 private:
  ALIDADE_FN PoseError compare(const double* a, const double* b, double* residual) const {
    return {measurement, Pose3::from_parent(a, Pose3::translation(b)),
            Pose3::rotation(a).conjugate() * Pose3::rotation(b), residual};
  }
};

/// The pose measurement^-1 pose.
struct Prior {
  static constexpr auto name = "se3.prior";
  using Shape = alidade::Shape<6, Pose3>;

  double measurement[7];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Prior, measurement)}; }

  ALIDADE_FN bool operator()(const double* pose, double* residual) const {
    compare(pose, residual);
    return true;
  }

  ALIDADE_FN bool linearize(const double* pose, double* residual, double* by_pose) const {
    const PoseError error = compare(pose, residual);
    const Mat3<double> undo = error.undo.matrix();
    const Mat3<double> after = error.by_turn<double>(1);
    ALIDADE_UNROLL
    for (std::ptrdiff_t row = 0; row < 3; ++row) {
      undo.rows[row].store(&by_pose[6 * row]);
      after.rows[row].store(&by_pose[6 * (3 + row) + 3]);
    }
    return true;
  }

 private:
  ALIDADE_FN PoseError compare(const double* pose, double* residual) const {
    return {measurement, Pose3::translation(pose), Pose3::rotation(pose), residual};
  }
};

/// The point in the frame of a sensor on the body, less the measurement.
struct Landmark {
  static constexpr auto name = "se3.landmark";
  using Shape = alidade::Shape<3, Pose3, Point3>;

  struct Shared {
    double offset[7] = {0, 0, 0, 0, 0, 0, 1};  ///< body_from_sensor

    static constexpr auto fields() { return std::array{ALIDADE_FIELD(Shared, offset)}; }
  };

  double measurement[3];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Landmark, measurement)}; }

  ALIDADE_FN bool operator()(const Shared& shared, const double* pose, const double* point,
                             double* residual) const {
    const Vec3<double> arm = Pose3::from_parent(pose, vec3(point)) - vec3(shared.offset);
    (to_sensor(shared).rotate(arm) - vec3(measurement)).store(residual);
    return true;
  }

  template <class T>
  ALIDADE_FN bool linearize(const Shared& shared, const double* pose, const double* point,
                            double* residual, T* by_pose, T* by_point) const {
    const Mat3<T> by_seen = to_sensor(shared).cast<T>().matrix();
    const Mat3<T> to_parent = Pose3::rotation(pose).cast<T>().matrix();
    const Vec3<T> seen = Pose3::from_parent(pose, vec3(point)).cast<T>();
    ALIDADE_UNROLL
    for (std::ptrdiff_t row = 0; row < 3; ++row) {
      const Vec3<T> pull = to_parent.apply(by_seen.rows[row]);
      pull.store(&by_point[3 * row]);
      (-pull).store(&by_pose[6 * row]);
      by_seen.rows[row].cross(seen).store(&by_pose[6 * row + 3]);
    }
    return (*this)(shared, pose, point, residual);
  }

 private:
  ALIDADE_FN static Quaternion<double> to_sensor(const Shared& shared) {
    return Pose3::rotation(shared.offset).normalised().conjugate();
  }
};

/// The distance from the pose's origin to the point, less the measurement.
struct Range {
  static constexpr auto name = "se3.range";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<1, Pose3, Point3>;

  double measurement;

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Range, measurement)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* pose, const T* point, T* residual) const {
    residual[0] = distance(vec3(point) - Pose3::translation(pose)) - measurement;
    return true;
  }
};

/// The position of an antenna on the body, less the measurement.
struct Position {
  static constexpr auto name = "se3.position";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<3, Pose3>;

  struct Shared {
    double lever_arm[3] = {0, 0, 0};

    static constexpr auto fields() { return std::array{ALIDADE_FIELD(Shared, lever_arm)}; }
  };

  double measurement[3];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Position, measurement)}; }

  template <class T>
  ALIDADE_FN bool operator()(const Shared& shared, const T* pose, T* residual) const {
    const Vec3<T> arm = Pose3::rotation(pose).rotate(vec3(shared.lever_arm));
    ((Pose3::translation(pose) - vec3(measurement)) + arm).store(residual);
    return true;
  }
};

}  // namespace alidade::slam::se3
