// The text format of Bundle Adjustment in the Large: the counts of cameras, points and
// observations; each observation's camera, point, x and y; the cameras' values; the points' values.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace alidade::host {

struct BalProblem {
  static constexpr int kCameraSize = 9;
  static constexpr int kPointSize = 3;

  /// Every observation's camera, and then every observation's point.
  std::vector<std::int32_t> indices;
  std::vector<double> pixels, cameras, points;

  [[nodiscard]] std::int64_t observation_count() const { return std::ssize(pixels) / 2; }
  [[nodiscard]] std::int64_t camera_count() const { return std::ssize(cameras) / kCameraSize; }
  [[nodiscard]] std::int64_t point_count() const { return std::ssize(points) / kPointSize; }
};

BalProblem read_bal(const std::filesystem::path& path);
void write_bal(const BalProblem& problem, const std::filesystem::path& path);

}  // namespace alidade::host
