#include <alidade/ceres_rotation.hpp>

#include "tests/support/poses.hpp"

namespace alidade::test {
namespace {

namespace ceres = ceres_port;

Values wxyz(const Eigen::Quaterniond& q) { return {q.w(), q.x(), q.y(), q.z()}; }

/// The `size` numbers that a function writes to its last argument.
template <class... Inputs>
Values result(int size, const auto& function, const Inputs&... inputs) {
  Values written(size);
  function(inputs.data()..., written.data());
  return written;
}

TEST_CASE("The rotation functions for ports follow Ceres' conventions") {
  scenes::Random random(1);
  const Eigen::Vector3d p(1, -2, 3);
  for (const double angle : kAngles) {
    for (int trial = 0; trial < 10; ++trial) {
      CAPTURE(angle);
      const Eigen::Vector3d w = angle * point_of(random_values(random, 3)).normalized();
      const Eigen::Quaterniond q = turn_by(w);
      const Eigen::Quaterniond other = rotation_of(random_rotation(random, 1));
      const Values stretched = wxyz(Eigen::Quaterniond(-3 * q.coeffs()));
      const Eigen::Matrix3d m = q.matrix();
      const auto check = [](const Values& a, const Values& b) { check_near(a, b, 1e-14); };
      check(result(4, ceres::AngleAxisToQuaternion<double>, w), wxyz(q));
      check(result(9, ceres::AngleAxisToRotationMatrix<double>, w), values_of(m));
      check(result(9, ceres::QuaternionToRotation<double>, stretched),
            values_of(Eigen::Matrix3d(m.transpose())));
      check(result(3, ceres::AngleAxisRotatePoint<double>, w, p), values_of(m * p));
      check(result(3, ceres::UnitQuaternionRotatePoint<double>, wxyz(q), p), values_of(m * p));
      check(result(3, ceres::QuaternionRotatePoint<double>, stretched, p), values_of(m * p));
      check(result(4, ceres::QuaternionProduct<double>, wxyz(q), wxyz(other)), wxyz(q * other));
      check(result(3, ceres::CrossProduct<double>, w, p), values_of(w.cross(p)));
      check({ceres::DotProduct(w.data(), p.data())}, {w.dot(p)});
      // At pi either sign is right, so the rotations are compared.
      for (const Values& back : {result(3, ceres::RotationMatrixToAngleAxis<double>, m),
                                 result(3, ceres::QuaternionToAngleAxis<double>, stretched)}) {
        check({point_of(back).norm()}, {angle});
        check(values_of(turn_by(point_of(back)).matrix()), values_of(m));
      }
    }
  }
}

TEST_CASE("From an angle-axis vector to a matrix and back, the derivative is the identity") {
  using Three = Dual<double, 3>;
  for (const double angle : {0.0, 1e-9, 0.0199, 0.0201, 1.0, 3.14}) {
    CAPTURE(angle);
    const Three w[3] = {Three::input(0.6 * angle, 0), Three::input(0, 1),
                        Three::input(-0.8 * angle, 2)};
    Three m[9];
    Three back[3];
    ceres::AngleAxisToRotationMatrix(w, m);
    ceres::RotationMatrixToAngleAxis(m, back);
    for (int k = 0; k < 9; ++k) {
      CHECK(back[k / 3].derivative(k % 3) == Approx(k % 4 == 0 ? 1 : 0).epsilon(0).margin(1e-13));
    }
  }
}

}  // namespace
}  // namespace alidade::test
