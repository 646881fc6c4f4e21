/// Poses in the plane and in space, as vectors and matrices.
#pragma once

#include <Eigen/Geometry>
#include <Eigen/SVD>

namespace alidade::chordal {

template <int D>
using Vector = Eigen::Matrix<double, D, 1>;
template <int D>
using Matrix = Eigen::Matrix<double, D, D>;

/// Of a rotation by no more than this angle.
template <int D>
double least_trace(double angle) {
  return D - 2 + 2 * std::cos(angle);
}

/// The rotation nearest to a matrix of any rank.
template <int D>
Matrix<D> polar_rotation(const Matrix<D>& given) {
  const Eigen::JacobiSVD<Matrix<D>, Eigen::NoQRPreconditioner> svd(
      given, Eigen::ComputeFullU | Eigen::ComputeFullV);
  Matrix<D> u = svd.matrixU();
  if (u.determinant() * svd.matrixV().determinant() < 0) u.col(D - 1) *= -1;
  return u * svd.matrixV().transpose();
}

template <int D>
struct Space;

template <>
struct Space<2> {
  static constexpr auto kPrefix = "se2.";
  static constexpr int kPoseSize = 3, kTangentSize = 3;
  /// The rows of a rotation that are estimated. In the plane, one gives the other.
  static constexpr int kRows = 1;

  static Matrix<2> rotation(const double* pose) { return Eigen::Rotation2Dd(pose[2]).matrix(); }
  static void set_rotation(double* pose, const Matrix<2>& rotation) {
    pose[2] = std::atan2(rotation(1, 0), rotation(0, 0));
  }
  static Matrix<2> nearest_rotation(const Eigen::RowVector2d& row) {
    const Eigen::RowVector2d unit = row.normalized();
    return (Matrix<2>() << unit, -unit[1], unit[0]).finished();
  }
};

template <>
struct Space<3> {
  static constexpr auto kPrefix = "se3.";
  static constexpr int kPoseSize = 7, kTangentSize = 6;
  static constexpr int kRows = 3;

  static Matrix<3> rotation(const double* pose) {
    return Eigen::Quaterniond(pose + 3).normalized().matrix();
  }
  static void set_rotation(double* pose, const Matrix<3>& rotation) {
    Vector<4>::Map(pose + 3) = Eigen::Quaterniond(rotation).normalized().coeffs();
  }

  /// Its quaternion is the leading eigenvector of Davenport's matrix. Squaring that a few times is
  /// ten times as fast as an SVD, and never gives a reflection.
  static Matrix<3> nearest_rotation(const Matrix<3>& given) {
    constexpr int kSquarings = 6;
    const Matrix<3> m = given.normalized();
    const Vector<3> skew(m(2, 1) - m(1, 2), m(0, 2) - m(2, 0), m(1, 0) - m(0, 1));
    Matrix<4> power;
    power << m + m.transpose() - m.trace() * Matrix<3>::Identity(), skew, skew.transpose(),
        m.trace();
    // The eigenvalues lie within the root of 3, and the leading one is at least a third of that.
    power.diagonal().array() += 0.8;
    for (int k = 0; k < kSquarings; ++k) power *= power;
    Eigen::Index longest = 0;
    power.diagonal().maxCoeff(&longest);
    return Eigen::Quaterniond(power.col(longest).normalized()).matrix();
  }
};

}  // namespace alidade::chordal
