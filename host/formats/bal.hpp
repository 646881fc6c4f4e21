// The text format of Bundle Adjustment in the Large: the counts of cameras, points and
// observations; each observation's camera, point, x and y; the cameras' values; the points' values.
#pragma once

#include <functional>
#include <memory>

#include "host/formats/input_file.hpp"
#include "host/formats/problem.hpp"
#include "host/formats/rigid.hpp"

namespace alidade::host::formats {

/// A problem with the sets of "bal.reprojection", which Bundler's files have too.
class BalScene : public Problem {
 protected:
  /// A camera is an angle-axis rotation, a translation, a focal length and two radial terms.
  static constexpr int kCameraSize = 9;

  /// The sets are empty.
  BalScene(const char* format, const std::filesystem::path& source, const ProblemOptions& options);

  /// The coordinates that the options fix in every camera.
  [[nodiscard]] std::vector<std::uint8_t> fixed_intrinsics() const;
  /// Once the sets are filled.
  void complete();
  /// A camera turns about the origin, so far from it a turn and a shift are all but the same thing,
  /// and a solve crawls. This moves such a scene to the origin. `turn` is the file's own rotation
  /// of a point by a camera: at that distance, its last digits matter.
  void centre_if_far(const std::function<Triple(std::int32_t, const Triple&)>& turn);

  /// In the file's frame. What has not moved has the bits that were read.
  [[nodiscard]] std::array<double, kCameraSize> camera_to_write(std::int32_t row) const;
  [[nodiscard]] Triple point_to_write(std::int32_t row) const;

  ProblemVariables& cameras() { return variables[0]; }
  ProblemVariables& points() { return variables[1]; }
  ProblemFactors& observations() { return factors[0]; }

 private:
  Triple origin_{};  ///< Of the sets, in the file's frame.
  /// Both are empty unless the scene was moved.
  std::vector<double> cameras_as_read_, points_as_read_;
};

/// Where a BAL camera is in the world.
Triple centre_of(const double* camera);

std::unique_ptr<Problem> read_bal(InputFile& file, const ProblemOptions& options);

}  // namespace alidade::host::formats
