#include "host/pipelines/registration/geometry.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

using Matrix6 = Eigen::Matrix<double, 6, 6>;
using ByRows = Eigen::Matrix<double, 4, 4, Eigen::RowMajor>;

Eigen::Vector3d vector_of(const Vec3<double>& v) { return {v.x, v.y, v.z}; }
Eigen::Vector3d position_in(const PoseValue& pose) { return Eigen::Vector3d(pose.data()); }
Eigen::Quaterniond rotation_in(const PoseValue& pose) {
  return Eigen::Quaterniond(pose.data() + 3).normalized();
}

PoseValue pose_of(const Eigen::Vector3d& position, const Eigen::Quaterniond& turn) {
  return {position.x(), position.y(), position.z(), turn.x(), turn.y(), turn.z(), turn.w()};
}

/// The matrix of p -> v x p.
Eigen::Matrix3d crossing(const Eigen::Vector3d& v) {
  return Eigen::Matrix3d{{0, -v.z(), v.y()}, {v.z(), 0, -v.x()}, {-v.y(), v.x(), 0}};
}

}  // namespace

PoseValue centred_pose(const double* guess, const Vec3<double>& centre) {
  constexpr double kTypedDigits = 2e-2;  // allows for two decimals
  const ByRows matrix = guess != nullptr ? ByRows(guess) : ByRows(ByRows::Identity());
  const Eigen::Matrix3d rotation = matrix.topLeftCorner<3, 3>();
  if (!matrix.allFinite()) refuse("the guess has a number that is not finite");
  if ((matrix.row(3) - Eigen::RowVector4d::UnitW()).norm() > 1e-9) {
    refuse("the guess must end with the row 0, 0, 0, 1; it is read by rows");
  }
  if (!(rotation.transpose() * rotation).isIdentity(kTypedDigits) || rotation.determinant() < 0) {
    refuse("the guess must have a rotation in its first three columns");
  }
  // What rounding has left of the rotation errs least at the centre.
  return pose_of(rotation * vector_of(centre) + matrix.topRightCorner<3, 1>(),
                 Eigen::Quaterniond(rotation).normalized());
}

double distance_between(const PoseValue& a, const PoseValue& b, double radius) {
  return (position_in(a) - position_in(b)).norm() +
         radius * rotation_in(a).angularDistance(rotation_in(b));
}

// Turns are about the contacts' centroid, and count by how far they move those.
double least_constraint(const Totals<SumContacts::kSums>& contacts) {
  const double count = contacts.of[SumContacts::kCount];
  const Eigen::Vector3d centroid = Eigen::Vector3d(contacts.of + SumContacts::kPosition) / count;
  const double radius =
      std::sqrt(contacts.of[SumContacts::kSquares] / count - centroid.squaredNorm());
  if (!(radius > 0)) return 0;
  Matrix6 products;
  const double* next = contacts.of + SumContacts::kProducts;
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j <= i; ++j) products(i, j) = products(j, i) = *next++ / count;
  }
  Matrix6 change = Matrix6::Identity();
  change.bottomLeftCorner<3, 3>() = -crossing(centroid);
  change.bottomRows<3>() /= radius;
  const Eigen::SelfAdjointEigenSolver<Matrix6> solver(change * products * change.transpose(),
                                                      Eigen::EigenvaluesOnly);
  return std::max(solver.eigenvalues()[0], 0.0);
}

void describe_motion(const PoseValue& pose, const Vec3<double>& centre, const PairGraph::Fit& fit,
                     double variance, alidade_alignment& alignment) {
  const Eigen::Quaterniond turn = rotation_in(pose);
  const Eigen::Matrix3d rotation = turn.toRotationMatrix();
  const Eigen::Vector3d position = position_in(pose) - rotation * vector_of(centre);
  Eigen::Map<ByRows> transform(alignment.transform);
  transform << rotation, position, 0, 0, 0, 1;
  std::ranges::copy(pose_of(position, turn), alignment.pose);

  // That factor's error is in the source's own axes, about its origin, and has half the angle.
  Matrix6 step_by_error;
  step_by_error << rotation, -2 * rotation * crossing(vector_of(centre)), Eigen::Matrix3d::Zero(),
      2 * Eigen::Matrix3d::Identity();
  const Matrix6 hessian = Matrix6(fit.hessian.data()).selfadjointView<Eigen::Lower>();
  const Matrix6 information = step_by_error.transpose() * hessian * step_by_error / variance;
  Eigen::Map<Matrix6>(alignment.information) = information.selfadjointView<Eigen::Lower>();
}

}  // namespace alidade::host
