/// Reprojection errors for any camera model. Duals differentiate the model alone, by the point in
/// the camera's frame; the rest of the chain is the same for all, and is written by hand.
#pragma once

#include <array>
#include <cstddef>

#include <alidade/sdk.hpp>

namespace alidade::cameras {

/// Writes a model's residual, and keeps its derivatives by the point and, if `Free`, by the
/// parameters.
template <class Model, class T, bool Free>
class Slopes {
  using Number = Dual<T, 3 + (Free ? Model::kParameters : 0)>;

 public:
  ALIDADE_FN Slopes(const double* parameters, const Vec3<double>& seen, const double* pixel,
                    double* residual) {
    Number inputs[Model::kParameters];
    ALIDADE_UNROLL
    for (int k = 0; k < Model::kParameters; ++k) {
      inputs[k] = parameters[k];
      if constexpr (Free) inputs[k] = Number::input(parameters[k], 3 + k);
    }
    const Vec3<Number> point{Number::input(seen.x, 0), Number::input(seen.y, 1),
                             Number::input(seen.z, 2)};
    Model::compare(inputs, point, pixel, rows_);
    ALIDADE_UNROLL
    for (std::ptrdiff_t row = 0; row < Model::kRows; ++row) residual[row] = rows_[row].value();
  }

  [[nodiscard]] ALIDADE_FN Vec3<T> by_seen(std::ptrdiff_t row) const {
    return {rows_[row].derivative(0), rows_[row].derivative(1), rows_[row].derivative(2)};
  }
  [[nodiscard]] ALIDADE_FN T by_parameter(std::ptrdiff_t row, int k) const {
    return rows_[row].derivative(3 + k);
  }

 private:
  Number rows_[Model::kRows];
};

/// Carries one row's derivative by the point `seen` in a pose's frame to the pose's step. Returns
/// the derivative by the point in the world.
template <class T>
ALIDADE_FN Vec3<T> through_pose(const double* pose, const Vec3<double>& seen,
                                const Vec3<T>& by_seen, std::ptrdiff_t row, T* by_pose) {
  const Vec3<T> by_point = Pose3::rotation(pose).cast<T>().rotate(by_seen);
  (-by_point).store(&by_pose[6 * row]);
  by_seen.cross(seen.cast<T>()).store(&by_pose[6 * row + 3]);
  return by_point;
}

/// Over (world_from_camera, point, the model's parameters).
template <class Model>
struct alignas(16) SelfCalibrating {
  using Shape = alidade::Shape<2, Pose3, Point3, Vector<Model::kParameters>>;

  double pixel[2];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(SelfCalibrating, pixel)}; }

  ALIDADE_FN bool operator()(const double* pose, const double* point, const double* parameters,
                             double* residual) const {
    Model::compare(parameters, Pose3::from_parent(pose, vec3(point)), pixel, residual);
    return true;
  }

  template <class T>
  ALIDADE_FN bool linearize(const double* pose, const double* point, const double* parameters,
                            double* residual, T* by_pose, T* by_point, T* by_parameters) const {
    const Vec3<double> seen = Pose3::from_parent(pose, vec3(point));
    const Slopes<Model, T, true> slopes(parameters, seen, pixel, residual);
    ALIDADE_UNROLL
    for (std::ptrdiff_t row = 0; row < 2; ++row) {
      through_pose(pose, seen, slopes.by_seen(row), row, by_pose).store(&by_point[3 * row]);
      ALIDADE_UNROLL
      for (int k = 0; k < Model::kParameters; ++k) {
        by_parameters[row * Model::kParameters + k] = slopes.by_parameter(row, k);
      }
    }
    return true;
  }
};

template <class Model>
struct Intrinsics {
  double intrinsics[Model::kParameters];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Intrinsics, intrinsics)}; }
};

/// Over (world_from_camera, point), with intrinsics that a set shares.
template <class Model>
struct Calibrated {
  using Shape = alidade::Shape<Model::kRows, Pose3, Point3>;
  using Shared = Intrinsics<Model>;

  double pixel[Model::kRows];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Calibrated, pixel)}; }

  ALIDADE_FN bool operator()(const Shared& shared, const double* pose, const double* point,
                             double* residual) const {
    Model::compare(shared.intrinsics, Pose3::from_parent(pose, vec3(point)), pixel, residual);
    return true;
  }

  template <class T>
  ALIDADE_FN bool linearize(const Shared& shared, const double* pose, const double* point,
                            double* residual, T* by_pose, T* by_point) const {
    const Vec3<double> seen = Pose3::from_parent(pose, vec3(point));
    const Slopes<Model, T, false> slopes(shared.intrinsics, seen, pixel, residual);
    ALIDADE_UNROLL
    for (std::ptrdiff_t row = 0; row < Model::kRows; ++row) {
      through_pose(pose, seen, slopes.by_seen(row), row, by_pose).store(&by_point[3 * row]);
    }
    return true;
  }
};

/// Over world_from_camera alone: the point is a constant.
template <class Model>
struct Tracking {
  using Shape = alidade::Shape<Model::kRows, Pose3>;
  using Shared = Intrinsics<Model>;

  Calibrated<Model> observation;
  double point[3];

  static constexpr auto fields() {
    return std::array{field<double[Model::kRows]>("pixel", offsetof(Tracking, observation)),
                      ALIDADE_FIELD(Tracking, point)};
  }

  ALIDADE_FN bool operator()(const Shared& shared, const double* pose, double* residual) const {
    return observation(shared, pose, point, residual);
  }

  template <class T>
  ALIDADE_FN bool linearize(const Shared& shared, const double* pose, double* residual,
                            T* by_pose) const {
    T unused[3 * Model::kRows];
    return observation.linearize(shared, pose, point, residual, by_pose, unused);
  }
};

/// Over (world_from_body, point), for a camera at a known place on the body.
template <class Model>
struct Mounted {
  using Shape = alidade::Shape<Model::kRows, Pose3, Point3>;

  struct Shared {
    double intrinsics[Model::kParameters];
    double offset[7];  ///< body_from_camera

    static constexpr auto fields() {
      return std::array{ALIDADE_FIELD(Shared, intrinsics), ALIDADE_FIELD(Shared, offset)};
    }
    [[nodiscard]] ALIDADE_FN Quaternion<double> rotation() const {
      return Pose3::rotation(offset).normalised();
    }
    [[nodiscard]] ALIDADE_FN Vec3<double> from_body(const Vec3<double>& point) const {
      return rotation().rotate_back(point - Pose3::translation(offset));
    }
  };

  double pixel[Model::kRows];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Mounted, pixel)}; }

  ALIDADE_FN bool operator()(const Shared& shared, const double* pose, const double* point,
                             double* residual) const {
    const Vec3<double> on_body = Pose3::from_parent(pose, vec3(point));
    Model::compare(shared.intrinsics, shared.from_body(on_body), pixel, residual);
    return true;
  }

  template <class T>
  ALIDADE_FN bool linearize(const Shared& shared, const double* pose, const double* point,
                            double* residual, T* by_pose, T* by_point) const {
    const Vec3<double> on_body = Pose3::from_parent(pose, vec3(point));
    const Quaternion<T> to_body = shared.rotation().template cast<T>();
    const Slopes<Model, T, false> slopes(shared.intrinsics, shared.from_body(on_body), pixel,
                                         residual);
    ALIDADE_UNROLL
    for (std::ptrdiff_t row = 0; row < Model::kRows; ++row) {
      through_pose(pose, on_body, to_body.rotate(slopes.by_seen(row)), row, by_pose)
          .store(&by_point[3 * row]);
    }
    return true;
  }
};

}  // namespace alidade::cameras
