#include <Eigen/Eigenvalues>
#include <Eigen/Geometry>

#include "tests/support/factor_check.hpp"

namespace alidade::test {
namespace {

Values listed(const Eigen::Vector3d& vector) { return {vector.begin(), vector.end()}; }

TEST_CASE("The ICP factors are the gap as it is, along a normal, and whitened",
          "[clouds][registration]") {
  Context context = make_context();
  scenes::Random random(8);
  const auto draw = [&] { return Eigen::Vector3d(random_values(random, 3).data()); };
  for (const double angle : kAngles) {
    const Values pose = random_pose(random, angle);
    const Eigen::Vector3d source = draw(), target = draw(), normal = draw().normalized();
    const Eigen::Vector3d other = Eigen::AngleAxisd(angle, normal.unitOrthogonal()) * normal;
    const Eigen::Vector3d gap =
        3 * (Eigen::Quaterniond(&pose[3]) * source + Eigen::Vector3d(pose.data()) - target);

    std::vector<FieldValue> fields{
        {"source", listed(source)}, {"target", listed(target)}, {"weight", {3}}};
    check_factor(context, "icp.point_to_point", {pose}, fields, listed(gap));
    fields.emplace_back("target_normal", listed(normal));
    check_factor(context, "icp.point_to_plane", {pose}, fields, {normal.dot(gap)});
    fields.emplace_back("source_normal", listed(other));
    const Eigen::Matrix3d covariance =
        2 * Eigen::Matrix3d::Identity() -
        0.999 * (normal * normal.transpose() + other * other.transpose());
    const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes(covariance / 0.002);
    check_factor(context, "icp.generalised", {pose}, fields,
                 listed(axes.operatorInverseSqrt() * gap));
  }
}

}  // namespace
}  // namespace alidade::test
