// Inertial factors. A bias is the accelerometer's three coordinates and then the gyroscope's.
#include <array>
#include <cstddef>

#include <alidade/sdk.hpp>

namespace alidade::imu {

/// Forster, Carlone, Dellaert and Scaramuzza, "On-Manifold Preintegration for Real-Time
/// Visual-Inertial Odometry" (2017), over (pose i, velocity i, bias i, pose j, velocity j). With
/// the deltas corrected to first order for the change of bias, the residual is
///
///   Ri' (pj - pi - vi t - g t^2 / 2) - delta_position
///   log(delta_rotation' Ri' Rj)
///   Ri' (vj - vi - g t) - delta_velocity
///
/// <alidade/imu.h> makes the fields from samples.
struct Preintegrated {
  static constexpr auto name = "imu.preintegrated";
  using Shape = alidade::Shape<9, Pose3, Vector<3>, Vector<6>, Pose3, Vector<3>>;

  struct Shared {
    double gravity[3];

    static constexpr auto fields() { return std::array{ALIDADE_FIELD(Shared, gravity)}; }
  };

  double duration;
  double delta_position[3];
  double delta_rotation[4];
  double delta_velocity[3];
  double bias[6];
  double by_bias[9][6];

  static constexpr auto fields() {
    return std::array{
        ALIDADE_FIELD(Preintegrated, duration),       ALIDADE_FIELD(Preintegrated, delta_position),
        ALIDADE_FIELD(Preintegrated, delta_rotation), ALIDADE_FIELD(Preintegrated, delta_velocity),
        ALIDADE_FIELD(Preintegrated, bias),           ALIDADE_FIELD(Preintegrated, by_bias)};
  }

  ALIDADE_FN bool operator()(const Shared& shared, const double* pose_i, const double* velocity_i,
                             const double* bias_i, const double* pose_j, const double* velocity_j,
                             double* residual) const {
    compare(shared, {pose_i, velocity_i}, bias_i, {pose_j, velocity_j}, residual);
    return true;
  }

  ALIDADE_FN bool linearize(const Shared& shared, const double* pose_i, const double* velocity_i,
                            const double* bias_i, const double* pose_j, const double* velocity_j,
                            double* residual, double* by_pose_i, double* by_velocity_i,
                            double* by_bias_i, double* by_pose_j, double* by_velocity_j) const {
    const Motion motion =
        compare(shared, {pose_i, velocity_i}, bias_i, {pose_j, velocity_j}, residual);
    const Mat3<double> to_body = Pose3::rotation(pose_i).conjugate().matrix();
    const auto position_by_turn = Mat3<double>::skew(motion.position, 0);
    const auto velocity_by_turn = Mat3<double>::skew(motion.velocity, 0);
    const Mat3<double> by_error = inverse_right_jacobian(vec3(residual + kRotation));
    const Stumpff s(motion.correction.squared_norm());
    ALIDADE_UNROLL
    for (std::ptrdiff_t row = 0; row < 3; ++row) {
      const std::ptrdiff_t p = kPosition + row;
      const std::ptrdiff_t r = kRotation + row;
      const std::ptrdiff_t v = kVelocity + row;
      const Vec3<double> axis = to_body.rows[row];
      (-axis).store(&by_pose_i[6 * p]);
      position_by_turn.rows[row].store(&by_pose_i[6 * p + 3]);
      (-duration * axis).store(&by_velocity_i[3 * p]);
      axis.store(&by_pose_j[6 * p]);

      velocity_by_turn.rows[row].store(&by_pose_i[6 * v + 3]);
      (-axis).store(&by_velocity_i[3 * v]);
      axis.store(&by_velocity_j[3 * v]);

      (-motion.rotation.rotate(by_error.rows[row])).store(&by_pose_i[6 * r + 3]);
      by_error.rows[row].store(&by_pose_j[6 * r + 3]);
      // A row times the right Jacobian of the correction is the left Jacobian times that row.
      const Vec3<double> pull = motion.error.rotate(by_error.rows[row]);
      const Vec3<double>& w = motion.correction;
      const Vec3<double> by_correction =
          s.c1 * pull + s.c2 * w.cross(pull) + s.c3 * w.dot(pull) * w;
      ALIDADE_UNROLL
      for (int k = 0; k < 6; ++k) {
        by_bias_i[6 * p + k] = -by_bias[p][k];
        by_bias_i[6 * r + k] = -by_correction.dot(column(kRotation, k));
        by_bias_i[6 * v + k] = -by_bias[v][k];
      }
    }
    return true;
  }

 private:
  static constexpr int kPosition = 0;
  static constexpr int kRotation = 3;
  static constexpr int kVelocity = 6;

  struct State {
    const double* pose;
    const double* velocity;
  };

  /// What the states imply in frame i, the bias's turn of the measurement, and the rotation left.
  struct Motion {
    Vec3<double> position, velocity;
    Quaternion<double> rotation;
    Vec3<double> correction;
    Quaternion<double> error;
  };

  [[nodiscard]] ALIDADE_FN Vec3<double> column(int first, int k) const {
    return {by_bias[first][k], by_bias[first + 1][k], by_bias[first + 2][k]};
  }

  [[nodiscard]] ALIDADE_FN Vec3<double> correction(int first, const double* bias_now) const {
    Vec3<double> sum{};
    ALIDADE_UNROLL
    for (int k = 0; k < 6; ++k) sum = sum + (bias_now[k] - bias[k]) * column(first, k);
    return sum;
  }

  ALIDADE_FN Motion compare(const Shared& shared, const State& i, const double* bias_now,
                            const State& j, double* residual) const {
    const Quaternion<double> to_body = Pose3::rotation(i.pose).conjugate();
    const Vec3<double> fall = duration * vec3(shared.gravity);
    const Vec3<double> coast = duration * (vec3(i.velocity) + 0.5 * fall);
    Motion motion{};
    motion.position = to_body.rotate(vec3(j.pose) - vec3(i.pose) - coast);
    motion.velocity = to_body.rotate(vec3(j.velocity) - vec3(i.velocity) - fall);
    motion.rotation = to_body * Pose3::rotation(j.pose);
    motion.correction = correction(kRotation, bias_now);
    const Quaternion<double> measured =
        quaternion(delta_rotation).normalised() * Quaternion<double>::exp(motion.correction);
    motion.error = measured.conjugate() * motion.rotation;
    (motion.position - vec3(delta_position) - correction(kPosition, bias_now))
        .store(residual + kPosition);
    motion.error.log().store(residual + kRotation);
    (motion.velocity - vec3(delta_velocity) - correction(kVelocity, bias_now))
        .store(residual + kVelocity);
    return motion;
  }

  /// log(exp(w) exp(step)) by the step.
  ALIDADE_FN static Mat3<double> inverse_right_jacobian(const Vec3<double>& w) {
    const Stumpff s(w.squared_norm());
    const auto turn = Mat3<double>::skew(0.5 * w, s.c1 / (2 * s.c2));
    const Vec3<double> along = (s.c3 - 2 * s.c4) / (2 * s.c2) * w;
    return {{turn.rows[0] + w.x * along, turn.rows[1] + w.y * along, turn.rows[2] + w.z * along}};
  }
};

/// (bias j - bias i) / sqrt(duration), so that one information matrix serves every interval: the
/// inverse squares of the random walks' densities.
struct BiasWalk {
  static constexpr auto name = "imu.bias_walk";
  static constexpr bool kDoubleDerivatives = true;
  using Shape = alidade::Shape<6, Vector<6>, Vector<6>>;

  double duration;

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(BiasWalk, duration)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* bias_i, const T* bias_j, T* residual) const {
    const double weight = 1 / sqrt(duration);
    ALIDADE_UNROLL
    for (int k = 0; k < 6; ++k) residual[k] = weight * (bias_j[k] - bias_i[k]);
    return duration > 0;
  }
};

}  // namespace alidade::imu

ALIDADE_PLUGIN("imu", "1.0.0", alidade::imu::Preintegrated, alidade::imu::BiasWalk)
