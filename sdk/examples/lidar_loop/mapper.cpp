#include "mapper.hpp"

#include <stdexcept>

namespace {

using alidade::matrix;
using alidade::Options;

constexpr double kLeaf = 0.2;
/// A loop is tried where the path is this near to itself, after at least so many scans.
constexpr double kLoopReach = 2;
constexpr int kShortestLoop = 20;

/// Filters points where they are, through a view of their x, y and z.
void filter(alidade::Cloud& result, const char* name, const Points& points,
            const Options& options) {
  alidade_array axes[3];
  alidade_named_array fields[3];
  for (int k = 0; k < 3; ++k) {
    axes[k] = matrix(&points[0][k], std::ssize(points), 1);
    axes[k].strides[0] = sizeof points[0];
    fields[k] = {sizeof fields[k], std::array{"x", "y", "z"}[k], &axes[k]};
  }
  result.filter(name, {sizeof(alidade_cloud_view), 3, std::ssize(points), fields}, options);
}

}  // namespace

Mapper::Mapper(alidade::Context& context, const Pose& start)
    : context_(&context), registration_(context), path_{start} {}

void Mapper::add(const Points& points) {
  alidade::Cloud& scan = scans_.emplace_back(*context_);
  filter(scan, "range", points, Options().set("min", kCartReach));
  scan.filter("radius-outliers", scan.view(),
              Options().set("radius", 0.5).set("min_neighbours", 3));
  scan.filter("voxel-grid", scan.view(), Options().set("leaf", kLeaf));

  const int newest = static_cast<int>(scans_.size()) - 1;
  if (newest == 0) return;
  const alidade_alignment alignment = connect(newest - 1, newest, last_motion_);
  if (alignment.ending != ALIDADE_ALIGNED) throw std::runtime_error(alignment.reason);
  last_motion_.matrix() = Pose::MatrixType(alignment.transform);
  path_.push_back(path_.back() * last_motion_);
}

int Mapper::find_loops() {
  int loops = 0;
  for (int now = kShortestLoop; now < std::ssize(path_); ++now) {
    const auto distance = [&](const Pose& pose) {
      return (pose.translation() - path_[now].translation()).norm();
    };
    const auto then = std::ranges::min_element(
        path_.begin(), path_.begin() + now - kShortestLoop + 1, {}, distance);
    if (distance(*then) > kLoopReach) continue;
    const alidade_alignment alignment =
        connect(static_cast<int>(then - path_.begin()), now, then->inverse() * path_[now]);
    if (alignment.ending == ALIDADE_ALIGNED) ++loops;
  }
  return loops;
}

alidade_alignment Mapper::connect(int target, int source, const Pose& guess) {
  registration_.set_target(scans_[target].view());
  const alidade_alignment alignment = registration_.align(scans_[source].view(), guess.data());
  if (alignment.ending == ALIDADE_ALIGNED) {
    ends_.insert(ends_.end(), {target, source});
    std::ranges::copy(alignment.pose, std::back_inserter(motions_));
    std::ranges::copy(alignment.information, std::back_inserter(information_));
  }
  return alignment;
}

void Mapper::optimise() {
  std::vector<double> values;
  for (const Pose& pose : path_) {
    const Eigen::Vector3d t = pose.translation();
    const Eigen::Quaterniond q(pose.linear());
    values.insert(values.end(), {t.x(), t.y(), t.z(), q.x(), q.y(), q.z(), q.w()});
  }
  alidade::Graph graph(*context_);
  const auto poses = graph.add_variables(matrix(values, 7), "se3");
  const auto edges = graph.add_factors("se3.between", {poses, poses}, matrix(ends_, 2),
                                       {{"measurement", matrix(motions_, 7)}});
  graph.set_information(edges, matrix(information_, 36));
  graph.fix(poses, {0});
  const alidade_summary summary = graph.solve();
  if (summary.termination != ALIDADE_CONVERGED) throw std::runtime_error(summary.reason);

  values = graph.values(poses);
  for (std::size_t i = 0; i < path_.size(); ++i) {
    path_[i].translation() = Eigen::Vector3d(&values[7 * i]);
    path_[i].linear() = Eigen::Quaterniond(&values[7 * i + 3]).matrix();
  }
}

alidade::Cloud Mapper::map() const {
  Points all;
  for (std::size_t i = 0; i < scans_.size(); ++i) {
    const alidade_cloud_view& scan = scans_[i].view();
    const auto axis = [&](const char* name) {
      return static_cast<const float*>(alidade::find_field(scan, name)->data);
    };
    const float *x = axis("x"), *y = axis("y"), *z = axis("z");
    for (std::int64_t k = 0; k < scan.point_count; ++k) {
      all.emplace_back((path_[i] * Eigen::Vector3d(x[k], y[k], z[k])).cast<float>());
    }
  }
  alidade::Cloud map(*context_);
  filter(map, "voxel-grid", all, Options().set("leaf", kLeaf));
  return map;
}
