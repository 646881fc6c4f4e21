#pragma once

#include <array>
#include <string_view>

namespace alidade::host::formats::colmap {

/// Its parameters are the focal lengths, the principal point, and then the distortion's.
struct CameraModel {
  std::string_view name;
  int size;
  /// 0 for a panorama, which sees all round and whose parameters are only the image's size.
  int focal_lengths;
};

/// By their numbers in binary files.
inline constexpr auto kCameraModels = std::to_array<CameraModel>({
    {"SIMPLE_PINHOLE", 3, 1},
    {"PINHOLE", 4, 2},
    {"SIMPLE_RADIAL", 4, 1},
    {"RADIAL", 5, 1},
    {"OPENCV", 8, 2},
    {"OPENCV_FISHEYE", 8, 2},
    {"FULL_OPENCV", 12, 2},
    {"FOV", 5, 2},
    {"SIMPLE_RADIAL_FISHEYE", 4, 1},
    {"RADIAL_FISHEYE", 5, 1},
    {"THIN_PRISM_FISHEYE", 12, 2},
    {"RAD_TAN_THIN_PRISM_FISHEYE", 16, 2},
    {"SIMPLE_DIVISION", 4, 1},
    {"DIVISION", 5, 2},
    {"SIMPLE_FISHEYE", 3, 1},
    {"FISHEYE", 4, 2},
    {"EUCM", 6, 2},
    {"EQUIRECTANGULAR", 2, 0},
});

}  // namespace alidade::host::formats::colmap
