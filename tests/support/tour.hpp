// A body that goes once round a circle, in the plane or in space, and what it measures on the way.
#pragma once

#include <Eigen/Geometry>

#include "tests/scenes/random.hpp"
#include "tests/support/dense_values.hpp"

namespace alidade::test {

/// The poses are variable set 0, about a metre apart. In space they look at the circle's centre.
/// Measurements have an error of 0.01, or of a pixel, and starting values a larger one.
class Tour {
 public:
  Tour(Context& context, bool planar, int pose_count, std::uint64_t seed,
       const Eigen::Vector3d& centre = Eigen::Vector3d::Zero());

  /// Between factors from each pose in [first, end) to the one `gap` later, round the circle.
  alidade_factor_set link(int first, int end, int gap = 1);
  alidade_factor_set add_prior(int pose);
  /// A new set of points, each measured from `views` poses in a row.
  alidade_variable_set add_landmarks(int count, int views);
  /// A new set of points, each seen by `views` cameras at random; and then a set with the one
  /// COLMAP camera `model` that they share.
  alidade_variable_set add_photos(const std::string& model, int count, int views);

  Graph graph;

 private:
  struct Pose {
    Eigen::Vector3d position;
    Eigen::Quaterniond rotation;
  };

  Eigen::Vector3d noise(double deviation);
  void append(const Eigen::Vector3d& point, double deviation, std::vector<double>& to);
  void append(const Pose& pose, double deviation, std::vector<double>& to);
  [[nodiscard]] Eigen::Vector3d seen_from(int pose, const Eigen::Vector3d& point) const;
  alidade_factor_set measure(const char* kind, const std::vector<alidade_variable_set>& sets,
                             const Graph::Numbers& variables, const std::vector<double>& values);

  bool planar_;
  Eigen::Vector3d centre_;
  std::vector<Pose> poses_;
  scenes::Random random_;
};

}  // namespace alidade::test
