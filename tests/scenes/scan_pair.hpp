// The public pair of LiDAR scans, and how far a result is from its published transform.
#pragma once

#include <fstream>
#include <numbers>

#include <Eigen/Geometry>
#include <alidade/client.hpp>

#include "tests/scenes/data.hpp"

namespace alidade::scenes {

using ByRows = Eigen::Matrix<double, 4, 4, Eigen::RowMajor>;

struct MotionError {
  /// The shift is that of the source's point `at`.
  MotionError(const double* found, const Eigen::Isometry3d& truth,
              const Eigen::Vector3d& at = Eigen::Vector3d::Zero()) {
    const Eigen::Isometry3d motion{ByRows(found)};
    shift = (motion * at - truth * at).norm();
    degrees = Eigen::AngleAxisd(motion.linear().transpose() * truth.linear()).angle() * 180 /
              std::numbers::pi;
  }

  double shift, degrees;
};

struct ScanPair {
  static std::filesystem::path folder() { return data_folder() / "clouds/pairs/small_gicp"; }

  ScanPair() {
    std::ifstream file(folder() / "T_target_source.txt");
    for (int i = 0; i < 16; ++i) file >> target_from_source(i / 4, i % 4);
  }

  CloudFile source{folder() / "source.ply"}, target{folder() / "target.ply"};
  Eigen::Isometry3d target_from_source;
};

}  // namespace alidade::scenes
