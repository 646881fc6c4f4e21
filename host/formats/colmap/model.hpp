// A model's files in one encoding: their bytes, their values, and where those lie.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "host/formats/colmap/camera_models.hpp"
#include "host/formats/colmap/folder.hpp"
#include "host/formats/id_table.hpp"
#include "host/formats/input_file.hpp"
#include "host/formats/problem.hpp"
#include "host/formats/rigid.hpp"

namespace alidade::host::formats::colmap {

/// The images, the points, and then a set of cameras for each camera model in use.
enum Set : std::uint8_t { kImageSet, kPointSet, kFirstCameraSet };

struct Model {
  struct Camera {
    std::uint64_t id;
    int kind;  ///< Its place in `kinds`.
    std::int32_t row;
    std::size_t offset;
  };
  struct Image {
    std::int32_t camera;
    std::size_t offset;
  };
  struct Point {
    std::size_t offset, error_offset;
  };
  /// Since COLMAP 3.12 an image's pose is read from its frame.
  struct Frame {
    std::int32_t image;
    std::size_t offset;
  };

  explicit Model(const ModelPaths& paths);

  [[nodiscard]] InputFile& file(Table table) const { return *files[table]; }

  Encoding encoding;
  std::array<std::unique_ptr<InputFile>, kTableCount> files;  ///< Null for one that is absent.
  /// In the files' order. Images and points have the same places in their sets.
  std::vector<Camera> cameras;
  std::vector<Image> images;
  std::vector<Point> points;
  std::vector<Frame> frames;
  IdTable camera_numbers, image_numbers, point_numbers;
  std::vector<const CameraModel*> kinds;
  std::vector<ProblemVariables> variables;
  std::vector<ProblemFactors> observations;  ///< For each of `kinds`.
};

/// An image's world_from_camera.
inline Rigid pose_of(const std::vector<ProblemVariables>& variables, std::size_t image) {
  return Rigid::from_se3(variables[kImageSet].value(image).data());
}

}  // namespace alidade::host::formats::colmap
