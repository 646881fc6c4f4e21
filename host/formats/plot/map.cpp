#include "host/formats/plot/map.hpp"

#include <algorithm>
#include <limits>

#include <Eigen/Eigenvalues>

namespace alidade::host::formats::plot {
namespace {

struct Interval {
  double low = std::numeric_limits<double>::infinity(), high = -low;

  void add(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
  [[nodiscard]] double length() const { return std::max(high - low, 0.0); }
  [[nodiscard]] double middle() const { return low <= high ? low / 2 + high / 2 : 0; }
};

/// The positions within `reach` times the extent of the middle nine tenths, on every axis.
Scene::Positions bulk_of(const Scene::Positions& positions, double reach) {
  constexpr double kHuge = 1e100;  // whose square is still finite
  Scene::Positions bulk = positions;
  std::erase_if(
      bulk, [](const Triple& each) { return !(std::hypot(each[0], each[1], each[2]) < kHuge); });
  if (bulk.size() < 5) return bulk;
  const std::size_t trimmed = std::max<std::size_t>(1, bulk.size() / 20);
  Interval middle[3];
  double extent = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::sort(bulk, {}, [&](const Triple& each) { return each[axis]; });
    middle[axis] = {bulk[trimmed][axis], bulk[bulk.size() - 1 - trimmed][axis]};
    extent = std::max(extent, middle[axis].length());
  }
  if (extent == 0) return bulk;
  for (int axis = 0; axis < 3; ++axis) {
    const Interval fence{middle[axis].low - reach * extent, middle[axis].high + reach * extent};
    std::erase_if(bulk, [&](const Triple& each) { return !fence.holds(each[axis]); });
  }
  return bulk;
}

/// Far points are common and matter little, and far poses are neither.
std::array<Scene::Positions, 2> bulk_of(const Scene& scene) {
  return {bulk_of(scene.all_poses, 2), bulk_of(scene.points, 0.25)};
}

/// From the world to the canvas, with one scale for both axes.
class Fit {
 public:
  Fit(const Box& box, const Scene& scene, const View& view) : box_(box), view_(&view) {
    constexpr double kFilled = 0.88;
    for (const Scene::Positions& group : bulk_of(scene)) {
      for (const Triple& position : group) {
        across_.add(dot3(position.data(), view.right.data()));
        upwards_.add(dot3(position.data(), view.up.data()));
      }
    }
    const double units = std::max(across_.length() / box.width, upwards_.length() / box.height);
    scale_ = std::isfinite(box.width / units) ? kFilled / units : 1;
  }

  [[nodiscard]] double scale() const { return scale_; }

  /// One that is far outside is brought nearer, in the same direction, to keep its number short.
  [[nodiscard]] std::pair<double, double> operator()(const Triple& position) const {
    constexpr double kFarthest = 9000;
    const double x = (dot3(position.data(), view_->right.data()) - across_.middle()) * scale_;
    const double y = (dot3(position.data(), view_->up.data()) - upwards_.middle()) * scale_;
    const double distance = std::hypot(x, y);
    if (!std::isfinite(distance)) return {kFarthest, kFarthest};
    const double shrink = distance > kFarthest ? kFarthest / distance : 1;
    return {box_.left + box_.width / 2 + x * shrink, box_.top + box_.height / 2 - y * shrink};
  }

  [[nodiscard]] bool shows(const Triple& position) const {
    const auto [x, y] = (*this)(position);
    return Interval{box_.left, box_.right()}.holds(x) && Interval{box_.top, box_.bottom()}.holds(y);
  }

 private:
  Box box_;
  const View* view_;
  Interval across_, upwards_;
  double scale_;
};

Path dots(const Scene::Positions& positions, const Fit& fit) {
  Path path;
  for (const Triple& position : positions) {
    const auto [x, y] = fit(position);
    if (fit.shows(position)) path.dot(x, y);
  }
  return path;
}

/// A line through each `run` positions.
void add_lines(Path& path, const Scene::Positions& positions, std::size_t run, const Fit& fit) {
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const auto [x, y] = fit(positions[i]);
    i % run == 0 ? path.move_to(x, y) : path.line_to(x, y);
  }
}

void draw_scale(Canvas& canvas, const Box& box, double scale) {
  const double length = round_step(box.width / 4 / scale);
  const double left = box.left + 10;
  Path bar;
  bar.line(left, box.bottom() - 10, left + length * scale, box.bottom() - 10);
  canvas.stroke(bar, kInk, 1.5);
  canvas.text(left + length * scale + 6, box.bottom() - 6, fmt::format("{:g}", length));
}

}  // namespace

Scene::Scene(const Sketch& sketch, const Problem& problem,
             const std::vector<const std::vector<double>*>& state) {
  const auto place = [&](const Sketch::Members& members) {
    Positions positions;
    positions.reserve(members.size());
    for (const auto [set, row] : members) {
      positions.push_back(position_of(problem.variables[set], *state[set], row));
    }
    return positions;
  };
  closures = place(sketch.closures);
  points = place(sketch.points);
  all_poses = poses = place(sketch.poses);
  for (const Sketch::Members& members : sketch.trajectories) {
    const Positions& run = trajectories.emplace_back(place(members));
    all_poses.insert(all_poses.end(), run.begin(), run.end());
  }
}

View::View(const Scene& scene) : name("x, y") {
  using Eigen::Vector3d;
  // The poses count as much as the points, however few they are.
  const auto groups = bulk_of(scene);
  Vector3d mean = Vector3d::Zero();
  Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
  const double filled = groups[0].empty() || groups[1].empty() ? 1 : 2;
  for (const Scene::Positions& group : groups) {
    for (const Triple& each : group)
      mean += Vector3d(each.data()) / (filled * static_cast<double>(group.size()));
  }
  for (const Scene::Positions& group : groups) {
    for (const Triple& each : group) {
      const Vector3d arm = Vector3d(each.data()) - mean;
      spread += arm * arm.transpose() / static_cast<double>(group.size());
    }
  }
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes;
  axes.computeDirect(spread);
  // The world's own axes are easier to recognise, and serve where they hide little more.
  const double tolerable = axes.eigenvalues()[0] + 0.05 * spread.trace();
  if (spread(2, 2) <= tolerable) return;
  if (spread(1, 1) <= tolerable) {
    up = {0, 0, 1};
    name = "x, z";
    return;
  }
  Vector3d::Map(right.data()) = axes.eigenvectors().col(2);
  Vector3d::Map(up.data()) = axes.eigenvectors().col(1);
  name = "principal axes";
}

void draw_map(Canvas& canvas, const Box& box, const Scene& scene, const View& view) {
  const Fit fit(box, scene, view);
  Path closures, trajectories;
  add_lines(closures, scene.closures, 2, fit);
  for (const Scene::Positions& run : scene.trajectories)
    add_lines(trajectories, run, run.size(), fit);
  canvas.begin_clip(box);
  canvas.stroke(dots(scene.points, fit), kGrey, scene.points.size() > 1000 ? 1.2 : 2.5, 0.8);
  canvas.stroke(closures, kOrange, 0.6, 0.7);
  canvas.stroke(trajectories, kBlue, scene.all_poses.size() > 2000 ? 0.6 : 1.2);
  canvas.stroke(dots(scene.poses, fit), kBlue, scene.poses.size() > 200 ? 2.5 : 6);
  canvas.end_clip();
  canvas.rectangle(box, "none", kGrey);
  draw_scale(canvas, box, fit.scale());

  const auto hidden = [&](const Triple& position) { return !fit.shows(position); };
  const auto strays =
      std::ranges::count_if(scene.points, hidden) + std::ranges::count_if(scene.all_poses, hidden);
  if (strays > 0) {
    canvas.text(box.right() - 8, box.bottom() - 6, fmt::format("{} outside", strays), "end", 12,
                kGrey);
  }
}

}  // namespace alidade::host::formats::plot
