// Factors between a point of a source cloud and its partner in a target, on target_from_source.
// Each residual is a length times `weight`.
#include <array>

#include <alidade/sdk.hpp>

namespace {

using alidade::Pose3;
using alidade::Vec3;
using alidade::vec3;

/// `Factor::directions(Vec3<double>*)` gives what the gap between the points is measured along.
template <class Factor, int Rows>
struct Gap {
  using Shape = alidade::Shape<Rows, Pose3>;

  ALIDADE_FN bool operator()(const double* pose, double* residual) const {
    double by_pose[Rows * Pose3::kTangentSize];
    return linearize(pose, residual, by_pose);
  }

  ALIDADE_FN bool linearize(const double* pose, double* residual, double* by_pose) const {
    const auto& own = static_cast<const Factor&>(*this);
    const alidade::Quaternion<double> turn = Pose3::rotation(pose);
    const Vec3<double> gap =
        (Pose3::translation(pose) - vec3(own.target)) + turn.rotate(vec3(own.source));
    Vec3<double> directions[Rows];
    own.directions(directions);
    ALIDADE_UNROLL
    for (std::ptrdiff_t row = 0; row < Rows; ++row) {
      const Vec3<double> along = own.weight * directions[row];
      residual[row] = along.dot(gap);
      along.store(by_pose + 6 * row);
      vec3(own.source).cross(turn.rotate_back(along)).store(by_pose + 6 * row + 3);
    }
    return true;
  }

 private:
  friend Factor;
  Gap() = default;
};

ALIDADE_FN void set_axes(double length, Vec3<double>* rows) {
  rows[0] = {length, 0, 0};
  rows[1] = {0, length, 0};
  rows[2] = {0, 0, length};
}

struct PointToPoint : Gap<PointToPoint, 3> {
  static constexpr auto name = "icp.point_to_point";

  double source[3], target[3], weight;

  static constexpr auto fields() {
    return std::array{ALIDADE_FIELD(PointToPoint, source), ALIDADE_FIELD(PointToPoint, target),
                      ALIDADE_FIELD(PointToPoint, weight)};
  }
  ALIDADE_FN static void directions(Vec3<double>* rows) { set_axes(1, rows); }
};

struct PointToPlane : Gap<PointToPlane, 1> {
  static constexpr auto name = "icp.point_to_plane";

  double source[3], target[3], target_normal[3], weight;

  static constexpr auto fields() {
    return std::array{ALIDADE_FIELD(PointToPlane, source), ALIDADE_FIELD(PointToPlane, target),
                      ALIDADE_FIELD(PointToPlane, target_normal),
                      ALIDADE_FIELD(PointToPlane, weight)};
  }
  ALIDADE_FN void directions(Vec3<double>* rows) const { rows[0] = vec3(target_normal); }
};

/// Segal, Haehnel and Thrun's. A point with the normal n has the covariance I - (1 - e) n n'. The
/// gap is whitened by the two points' sum, scaled so that across parallel planes it keeps its
/// length. Both normals are in the target's axes.
struct Generalised : Gap<Generalised, 3> {
  static constexpr auto name = "icp.generalised";
  static constexpr double kFlatness = 1e-3;  // e

  double source[3], target[3], source_normal[3], target_normal[3], weight;

  static constexpr auto fields() {
    return std::array{ALIDADE_FIELD(Generalised, source), ALIDADE_FIELD(Generalised, target),
                      ALIDADE_FIELD(Generalised, source_normal),
                      ALIDADE_FIELD(Generalised, target_normal),
                      ALIDADE_FIELD(Generalised, weight)};
  }

  /// The normals' sum and difference are the axes of that covariance.
  ALIDADE_FN void directions(Vec3<double>* rows) const {
    set_axes(sqrt(kFlatness), rows);
    stiffen(vec3(target_normal) + vec3(source_normal), rows);
    stiffen(vec3(target_normal) - vec3(source_normal), rows);
  }

 private:
  ALIDADE_FN static void stiffen(const Vec3<double>& axis, Vec3<double>* rows) {
    constexpr double kShare = (1 - kFlatness) / 4;
    const double width = sqrt(1 - kShare * axis.squared_norm());
    const Vec3<double> added = (sqrt(kFlatness) * kShare / (width * (1 + width))) * axis;
    rows[0] = rows[0] + axis.x * added;
    rows[1] = rows[1] + axis.y * added;
    rows[2] = rows[2] + axis.z * added;
  }
};

}  // namespace

ALIDADE_PLUGIN("icp", "1.0.0", PointToPoint, PointToPlane, Generalised)
