// A COLMAP model for tests, with a plain reader, writer and camera from COLMAP's documentation.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace alidade::test {

struct ColmapModel {
  using Vector = std::array<double, 3>;

  struct Camera {
    std::string model;
    std::vector<double> parameters;
  };
  struct Keypoint {
    double x, y;
    std::int64_t point;  ///< -1 for none.
  };
  struct Image {
    std::array<double, 7> pose;  ///< qw, qx, qy, qz, tx, ty, tz
    int camera;
    std::string name;
    std::vector<Keypoint> keypoints;

    [[nodiscard]] Vector to_camera(const Vector& point) const;
  };
  struct Point {
    Vector position;
    double error;
  };

  /// Six images of 40 points by two cameras of different models, with noise of 0.3 pixels. Also a
  /// camera and an image without points, a point with one view, a point with none, and keypoints
  /// without a point.
  static ColmapModel generate();
  static ColmapModel read_text(const std::string& folder);

  /// Each of these makes the folder. With `frames`, every camera is a rig, as in COLMAP 3.12.
  void write_text(const std::string& folder, bool frames = false) const;
  void write_binary(const std::string& folder, bool frames = false) const;

  /// Moves every pose, point and focal length. `size` is in the scene's units.
  void perturb(double size, std::uint64_t seed);

  /// These know the models PINHOLE and SIMPLE_RADIAL.
  [[nodiscard]] std::array<double, 2> project(const Image& image, const Vector& point) const;
  [[nodiscard]] double cost() const;
  [[nodiscard]] double mean_error(std::int64_t point) const;

  std::map<int, Camera> cameras;
  std::map<int, Image> images;
  std::map<std::int64_t, Point> points;
};

/// In the order of their numbers, with their counts of parameters.
const std::vector<std::pair<std::string, int>>& colmap_camera_models();

}  // namespace alidade::test
