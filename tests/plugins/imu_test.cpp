#include <alidade/imu.h>

#include "tests/support/poses.hpp"

namespace alidade::test {
namespace {

using Eigen::Vector3d;
using Vector9 = Eigen::Matrix<double, 9, 1>;
using Matrix9 = Eigen::Matrix<double, 9, 9>;
using ByBias = Eigen::Matrix<double, 9, 6, Eigen::RowMajor>;

constexpr alidade_imu_noise kNoise{2e-2, 3e-3};
constexpr double kSeconds = 0.01;

template <std::size_t N>
Values list(const double (&values)[N]) {
  return {values, values + N};
}

/// Samples of six numbers each: the accelerometer's and the gyroscope's.
alidade_imu_interval integrate(const Values& samples, const Values& bias = Values(6)) {
  alidade_imu_interval interval = alidade_imu_begin(bias.data());
  for (std::size_t k = 0; k < samples.size(); k += 6) {
    if (alidade_imu_add(&interval, &samples[k], &samples[k + 3], kSeconds, kNoise) == 0) FAIL();
  }
  return interval;
}

Vector9 difference(const alidade_imu_interval& a, const alidade_imu_interval& b) {
  Vector9 error;
  error << Vector3d(a.delta_position) - Vector3d(b.delta_position),
      angle_axis_of(
          (rotation_of(list(b.delta_rotation)).inverse() * rotation_of(list(a.delta_rotation)))
              .matrix()),
      Vector3d(a.delta_velocity) - Vector3d(b.delta_velocity);
  return error;
}

TEST_CASE("The preintegrated factor has Forster's residuals and right Jacobians") {
  Context context = make_context();
  scenes::Random random(1);
  const Values gravity{0.1, -0.2, -9.8};
  const double t = 0.4;
  for (const double angle : kAngles) {
    for (const double drift : {0.0, 0.2}) {
      CAPTURE(angle, drift);
      const Values pose_i = random_pose(random, angle);
      const Values pose_j = random_pose(random, angle);
      const Values velocity_i = random_values(random, 3);
      const Values velocity_j = random_values(random, 3);
      const Values bias = random_values(random, 6);
      const Values change = random_values(random, 6, drift);
      const Values by_bias = random_values(random, 54);
      const Values deltas = random_values(random, 6);
      const Eigen::Quaterniond back = rotation_of(pose_i, 3).inverse();
      const Eigen::Quaterniond turn = back * rotation_of(pose_j, 3);
      const Eigen::Quaterniond measured = turn * rotation_of(random_rotation(random, 10 * drift));

      const Eigen::Matrix<double, 6, 1> moved(change.data());
      const Vector9 correction = ByBias(by_bias.data()) * moved;
      const Vector3d g = point_of(gravity);
      Vector9 expected;
      expected << back * (point_of(pose_j) - point_of(pose_i) - t * point_of(velocity_i) -
                          t * t / 2 * g) -
                      point_of(deltas) - correction.head<3>(),
          angle_axis_of(((measured * turn_by(correction.segment<3>(3))).inverse() * turn).matrix()),
          back * (point_of(velocity_j) - point_of(velocity_i) - t * g) - point_of(deltas, 3) -
              correction.tail<3>();
      const Values bias_i = values_of(Eigen::Matrix<double, 6, 1>(bias.data()) + moved);
      check_factor(context, "imu.preintegrated", {pose_i, velocity_i, bias_i, pose_j, velocity_j},
                   {{"gravity", gravity},
                    {"duration", t},
                    {"delta_position", values_of(point_of(deltas))},
                    {"delta_rotation", values_of(measured.coeffs())},
                    {"delta_velocity", values_of(point_of(deltas, 3))},
                    {"bias", bias},
                    {"by_bias", by_bias}},
                   values_of(expected));
    }
  }
}

TEST_CASE("A bias's walk is scaled by the root of its duration") {
  Context context = make_context();
  check_factor(context, "imu.bias_walk", {{1, 2, 3, 4, 5, 6}, {2, 2, 2, 2, 2, 2}},
               {{"duration", 0.25}}, {2, 0, -2, -4, -6, -8});
}

TEST_CASE("Preintegration follows a level circle") {
  // At 2 m/s and 0.5 rad/s to the left, from the origin along x, for 2 s.
  Values samples;
  for (int k = 0; k < 200; ++k) samples = joined(samples, {0.1, 1, 9.8, 0, 0.02, 0.5});
  const alidade_imu_interval interval = integrate(samples, {0.1, 0, 0, 0, 0.02, 0});
  Values pose{0, 0, 0, 0, 0, 0, 1};
  Values velocity{2, 0, 0};
  const double gravity[3] = {0, 0, -9.8};
  alidade_imu_predict(&interval, gravity, pose.data(), velocity.data());
  check_near(pose, {4 * std::sin(1), 4 - 4 * std::cos(1), 0, 0, 0, std::sin(0.5), std::cos(0.5)},
             2e-5);
  check_near(velocity, {2 * std::cos(1), 2 * std::sin(1), 0}, 2e-5);
}

TEST_CASE("Preintegration's Jacobian by the bias agrees with integrating again") {
  scenes::Random random(2);
  for (const double deviation : {0.0, 5.0}) {
    const Values samples = random_values(random, 6 * 40, deviation);
    const alidade_imu_interval interval = integrate(samples);
    for (int k = 0; k < 6; ++k) {
      Values up(6);
      Values down(6);
      up[k] = 1e-5;
      down[k] = -1e-5;
      check_near(values_of(ByBias(interval.by_bias).col(k)),
                 values_of(difference(integrate(samples, up), integrate(samples, down)) / 2e-5),
                 1e-8);
    }
  }
}

TEST_CASE("Preintegration's information whitens the errors of noisy samples") {
  constexpr int kTrials = 4000;
  scenes::Random random(3);
  Values samples;
  for (int k = 0; k < 30; ++k) samples = joined(samples, {3, -20, 30, 1, 2, -0.1 * k});
  const alidade_imu_interval exact = integrate(samples);
  Matrix9 information;
  REQUIRE(alidade_imu_information(&exact, information.data()) == 1);
  CHECK(information == information.transpose());

  const Matrix9 whiten = information.llt().matrixU();
  Matrix9 scatter = Matrix9::Zero();
  for (int trial = 0; trial < kTrials; ++trial) {
    Values noisy = samples;
    for (std::size_t k = 0; k < noisy.size(); ++k) {
      const double density = k % 6 < 3 ? kNoise.accelerometer : kNoise.gyroscope;
      noisy[k] += density / std::sqrt(kSeconds) * random.normal();
    }
    const Vector9 white = whiten * difference(integrate(noisy), exact);
    scatter += white * white.transpose() / kTrials;
  }
  // Four standard errors of a variance.
  CHECK((scatter - Matrix9::Identity()).cwiseAbs().maxCoeff() < 4 * std::sqrt(2.0 / kTrials));
}

TEST_CASE("Preintegration refuses bad samples, and has information from one good one on") {
  const double zeros[6] = {};
  const double unknown[3] = {0, NAN, 0};
  alidade_imu_interval interval = alidade_imu_begin(zeros);
  CHECK(alidade_imu_add(&interval, zeros, zeros, 0, kNoise) == 0);
  CHECK(alidade_imu_add(&interval, zeros, unknown, kSeconds, kNoise) == 0);
  double information[81];
  CHECK(alidade_imu_information(&interval, information) == 0);
  CHECK(alidade_imu_add(&interval, zeros, zeros, kSeconds, kNoise) == 1);
  CHECK(alidade_imu_information(&interval, information) == 1);
  // Integrated white noise has the covariance density^2 (t^3 / 3, t^2 / 2; t^2 / 2, t).
  CHECK(information[0] == Approx(12 / std::pow(kSeconds, 3) / std::pow(kNoise.accelerometer, 2)));
}

}  // namespace
}  // namespace alidade::test
