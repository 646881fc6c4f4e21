#include "tests/support/tour.hpp"

#include <algorithm>

namespace alidade::test {
namespace {

using Eigen::AngleAxisd;
using Eigen::Vector3d;

constexpr double kError = 0.01;
constexpr double kStartingError = 0.05;
constexpr double kFocalLength = 500;

}  // namespace

Tour::Tour(Context& context, bool planar, int pose_count, std::uint64_t seed,
           const Vector3d& centre)
    : graph(context), planar_(planar), centre_(centre), random_(seed) {
  const double radius = std::max(pose_count / scenes::kTurn, 8.0);
  std::vector<double> values;
  for (int i = 0; i < pose_count; ++i) {
    const AngleAxisd heading(scenes::kTurn * i / pose_count, Vector3d::UnitZ());
    const AngleAxisd inwards(planar ? 0 : -scenes::kTurn / 4, Vector3d::UnitY());
    poses_.push_back({centre + heading * Vector3d(radius, 0, 0) + noise(0.3), heading * inwards});
    append(poses_.back(), kStartingError, values);
  }
  graph.add_variables(matrix(values, planar ? 3 : 7), planar ? "se2" : "se3");
}

Vector3d Tour::noise(double deviation) {
  Vector3d drawn = Vector3d::Zero();
  for (int k = 0; k < (planar_ ? 2 : 3); ++k) drawn[k] = deviation * random_.normal();
  return drawn;
}

void Tour::append(const Vector3d& point, double deviation, std::vector<double>& to) {
  const Vector3d moved = point + noise(deviation);
  to.insert(to.end(), moved.data(), moved.data() + (planar_ ? 2 : 3));
}

void Tour::append(const Pose& pose, double deviation, std::vector<double>& to) {
  append(pose.position, deviation, to);
  const Vector3d turn = noise(deviation / 2);
  if (planar_) {
    to.push_back(2 * std::atan2(pose.rotation.z(), pose.rotation.w()) + turn.x());
    return;
  }
  const Eigen::Quaterniond turned = pose.rotation * AngleAxisd(turn.norm(), turn.normalized());
  to.insert(to.end(), turned.coeffs().data(), turned.coeffs().data() + 4);
}

Vector3d Tour::seen_from(int pose, const Vector3d& point) const {
  return poses_[pose].rotation.conjugate() * (point - poses_[pose].position);
}

alidade_factor_set Tour::measure(const char* kind, const std::vector<alidade_variable_set>& sets,
                                 const Graph::Numbers& variables,
                                 const std::vector<double>& values) {
  const std::string type = std::string(planar_ ? "se2." : "se3.") + kind;
  const alidade_array rows = matrix(variables, std::ssize(sets));
  return graph.add_factors(type.c_str(), sets, rows,
                           {{"measurement", matrix(values, std::ssize(values) / rows.shape[0])}});
}

alidade_factor_set Tour::link(int first, int end, int gap) {
  Graph::Numbers variables;
  std::vector<double> values;
  for (int from = first; from < end; ++from) {
    const int to = (from + gap) % static_cast<int>(poses_.size());
    variables.insert(variables.end(), {from, to});
    append(Pose{seen_from(from, poses_[to].position),
                poses_[from].rotation.conjugate() * poses_[to].rotation},
           kError, values);
  }
  return measure("between", {0, 0}, variables, values);
}

alidade_factor_set Tour::add_prior(int pose) {
  std::vector<double> values;
  append(poses_[pose], kError, values);
  return measure("prior", {0}, {pose}, values);
}

alidade_variable_set Tour::add_landmarks(int count, int views) {
  const auto pose_count = static_cast<int>(poses_.size());
  Graph::Numbers variables;
  std::vector<double> points;
  std::vector<double> values;
  for (int i = 0; i < count; ++i) {
    const int first = i * pose_count / count;
    const Vector3d point = poses_[first].position + noise(3);
    append(point, kStartingError, points);
    for (int pose = first; pose < first + views; ++pose) {
      variables.insert(variables.end(), {pose % pose_count, i});
      append(seen_from(pose % pose_count, point), kError, values);
    }
  }
  const alidade_variable_set set = graph.add_variables(matrix(points, planar_ ? 2 : 3));
  measure("landmark", {0, set}, variables, values);
  return set;
}

alidade_variable_set Tour::add_photos(const std::string& model, int count, int views) {
  const auto pose_count = static_cast<int>(poses_.size());
  Graph::Numbers variables;
  std::vector<double> points;
  std::vector<double> pixels;
  for (int i = 0; i < count; ++i) {
    const Vector3d point = centre_ + noise(1.2);
    append(point, kStartingError, points);
    for (int view = 0, pose = random_.below(pose_count); view < views; ++view) {
      pose = (pose + 1 + random_.below(pose_count / views)) % pose_count;
      variables.insert(variables.end(), {pose, i, 0});
      const Vector3d ray = seen_from(pose, point);
      for (int k = 0; k < 2; ++k)
        pixels.push_back(kFocalLength * ray[k] / ray.z() + random_.normal());
    }
  }
  const double focal = 1.02 * kFocalLength;
  const std::vector<double> camera =
      model == "pinhole" ? std::vector<double>{focal, focal, 0, 0} : std::vector{focal, 0., 0., 0.};
  const alidade_variable_set set = graph.add_variables(matrix(points, 3));
  graph.add_variables(matrix(camera, 4));
  graph.add_factors(("colmap." + model).c_str(), {0, set, set + 1}, matrix(variables, 3),
                    {{"pixel", matrix(pixels, 2)}});
  return set;
}

}  // namespace alidade::test
