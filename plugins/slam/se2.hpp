/// Factors on poses in the plane, with g2o's errors.
#pragma once

#include <array>

#include <alidade/sdk.hpp>

#include "distance.hpp"

namespace alidade::slam::se2 {

/// The offset (dx, dy) in axes that are turned by `angle`.
template <class T>
struct Turned {
  ALIDADE_FN Turned(const T& angle, const T& dx, const T& dy)
      : cosine(cos(angle)),
        sine(sin(angle)),
        x(cosine * dx + sine * dy),
        y(cosine * dy - sine * dx) {}

  T cosine, sine, x, y;
};

/// The pose measurement^-1 a^-1 b.
struct Between {
  static constexpr auto name = "se2.between";
  static constexpr auto g2o_tag = "EDGE_SE2";
  using Shape = alidade::Shape<3, Pose2, Pose2>;

  double measurement[3];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Between, measurement)}; }

  ALIDADE_FN bool operator()(const double* a, const double* b, double* residual) const {
    compare(a, b, residual);
    return true;
  }

  template <class T>
  ALIDADE_FN bool linearize(const double* a, const double* b, double* residual, T* by_a,
                            T* by_b) const {
    const Turned<double> seen = compare(a, b, residual);
    vec3(-seen.cosine, -seen.sine, seen.y).store(by_a);
    vec3(seen.sine, -seen.cosine, -seen.x).store(by_a + 3);
    vec3(seen.cosine, seen.sine, 0.0).store(by_b);
    vec3(-seen.sine, seen.cosine, 0.0).store(by_b + 3);
    by_a[8] = -1;
    by_b[8] = 1;
    return true;
  }

 private:
  ALIDADE_FN Turned<double> compare(const double* a, const double* b, double* residual) const {
    const double heading = a[2] + measurement[2];
    const Turned<double> seen(heading, b[0] - a[0], b[1] - a[1]);
    const Turned<double> measured(measurement[2], measurement[0], measurement[1]);
    vec3(seen.x - measured.x, seen.y - measured.y, wrap_angle(b[2] - heading)).store(residual);
    return seen;
  }
};

/// The pose measurement^-1 pose.
struct Prior {
  static constexpr auto name = "se2.prior";
  static constexpr auto g2o_tag = "EDGE_PRIOR_SE2";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<3, Pose2>;

  double measurement[3];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Prior, measurement)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* pose, T* residual) const {
    const Turned<T> seen(measurement[2], pose[0] - measurement[0], pose[1] - measurement[1]);
    vec3(seen.x, seen.y, wrap_angle(pose[2] - measurement[2])).store(residual);
    return true;
  }
};

/// The point in the pose's frame, less the measurement.
struct Landmark {
  static constexpr auto name = "se2.landmark";
  static constexpr auto g2o_tag = "EDGE_SE2_XY";
  using Shape = alidade::Shape<2, Pose2, Point2>;

  double measurement[2];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Landmark, measurement)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* pose, const T* point, T* residual) const {
    const Turned<T> seen(pose[2], point[0] - pose[0], point[1] - pose[1]);
    residual[0] = seen.x - measurement[0];
    residual[1] = seen.y - measurement[1];
    return true;
  }
};

/// The measurement, less the point's direction in the pose's frame.
struct Bearing {
  static constexpr auto name = "se2.bearing";
  static constexpr auto g2o_tag = "EDGE_BEARING_SE2_XY";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<1, Pose2, Point2>;

  double measurement;

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Bearing, measurement)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* pose, const T* point, T* residual) const {
    const T dx = point[0] - pose[0];
    const T dy = point[1] - pose[1];
    residual[0] = wrap_angle(measurement + pose[2] - atan2(dy, dx));
    return dx != 0.0 || dy != 0.0;
  }
};

/// The distance from the pose's origin to the point, less the measurement.
struct Range {
  static constexpr auto name = "se2.range";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<1, Pose2, Point2>;

  double measurement;

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Range, measurement)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* pose, const T* point, T* residual) const {
    residual[0] = distance<T>({point[0] - pose[0], point[1] - pose[1], 0.0}) - measurement;
    return true;
  }
};

/// The position of an antenna on the body, less the measurement.
struct Position {
  static constexpr auto name = "se2.position";
  static constexpr auto g2o_tag = "EDGE_PRIOR_SE2_XY";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<2, Pose2>;

  struct Shared {
    double lever_arm[2] = {0, 0};

    static constexpr auto fields() { return std::array{ALIDADE_FIELD(Shared, lever_arm)}; }
  };

  double measurement[2];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Position, measurement)}; }

  template <class T>
  ALIDADE_FN bool operator()(const Shared& shared, const T* pose, T* residual) const {
    const Turned<T> arm(-pose[2], shared.lever_arm[0], shared.lever_arm[1]);
    residual[0] = (pose[0] - measurement[0]) + arm.x;
    residual[1] = (pose[1] - measurement[1]) + arm.y;
    return true;
  }
};

}  // namespace alidade::slam::se2
