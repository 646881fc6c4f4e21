/// Camera models: from a point in the camera's frame (x right, y down, z forward) to a pixel.
///
/// A point behind the camera is projected by the same formulae, as COLMAP 3.8 does, so that a step
/// through the image plane is priced and not refused.
#pragma once

#include <alidade/sdk.hpp>

#include "distortions.hpp"

namespace alidade::cameras {

// A lens maps the point to (u, v), in units of the focal length.

template <class Distortion>
struct Perspective {
  static constexpr int kParameters = Distortion::kParameters;

  template <class T>
  ALIDADE_FN static void map(const T* k, const Vec3<T>& point, T& u, T& v) {
    const T inverse_depth = 1.0 / point.z;
    u = point.x * inverse_depth;
    v = point.y * inverse_depth;
    Distortion::distort(k, u, v);
  }
};

/// A fisheye: the distance from the centre is the angle from the axis, before the distortion.
template <class Distortion>
struct Equidistant {
  static constexpr int kParameters = Distortion::kParameters;

  template <class T>
  ALIDADE_FN static void map(const T* k, const Vec3<T>& point, T& u, T& v) {
    Perspective<Radial<0>>::map(k, point, u, v);
    const T scale = angle_over_sine<T>(u * u + v * v, 1.0);
    u *= scale;
    v *= scale;
    Distortion::distort(k, u, v);
  }
};

/// Fitzgibbon's division model: (u, v, 1 + k (u^2 + v^2)) points at the point.
struct Division {
  static constexpr int kParameters = 1;

  template <class T>
  ALIDADE_FN static void map(const T* k, const Vec3<T>& point, T& u, T& v) {
    const T across2 = point.x * point.x + point.y * point.y;
    const T scale = 2.0 / (point.z + sqrt(point.z * point.z - 4.0 * k[0] * across2));
    u = scale * point.x;
    v = scale * point.y;
  }
};

/// The enhanced unified model of Khomutenko, Garcia and Martinet: alpha, beta.
struct EnhancedUnified {
  static constexpr int kParameters = 2;

  template <class T>
  ALIDADE_FN static void map(const T* k, const Vec3<T>& point, T& u, T& v) {
    const T reach = sqrt(k[1] * (point.x * point.x + point.y * point.y) + point.z * point.z);
    const T scale = 1.0 / (point.z + k[0] * (reach - point.z));
    u = scale * point.x;
    v = scale * point.y;
  }
};

// A model gives the projection of the point, less the measured pixel.

/// Its parameters are one or two focal lengths, the principal point, and those of the lens.
template <int Focals, class Lens>
struct Central {
  static constexpr int kRows = 2;
  static constexpr int kParameters = Focals + 2 + Lens::kParameters;

  template <class T>
  ALIDADE_FN static void compare(const T* parameters, const Vec3<T>& point, const double* pixel,
                                 T* residual) {
    T u;
    T v;
    Lens::map(parameters + Focals + 2, point, u, v);
    residual[0] = parameters[0] * u + parameters[Focals] - pixel[0];
    residual[1] = parameters[Focals - 1] * v + parameters[Focals + 1] - pixel[1];
  }
};

using Pinhole = Central<2, Perspective<Radial<0>>>;

/// A panorama, whose parameters are the image's width and height. Its two edges meet.
struct Panorama {
  static constexpr int kRows = 2;
  static constexpr int kParameters = 2;

  template <class T>
  ALIDADE_FN static void compare(const T* parameters, const Vec3<T>& point, const double* pixel,
                                 T* residual) {
    const T& width = parameters[0];
    const T right = (0.5 + atan2(point.x, point.z) * (M_1_PI / 2)) * width - pixel[0];
    const T level = sqrt(point.x * point.x + point.z * point.z);
    residual[0] = right - width * floor(value_of(right) / value_of(width) + 0.5);
    residual[1] = (0.5 + atan2(point.y, level) * M_1_PI) * parameters[1] - pixel[1];
  }
};

/// A rectified pair in the left camera's frame: fx, fy, cx, cy and the baseline. A pixel is
/// (u left, v, u right).
struct Stereo {
  static constexpr int kRows = 3;
  static constexpr int kParameters = 5;

  template <class T>
  ALIDADE_FN static void compare(const T* parameters, const Vec3<T>& point, const double* pixel,
                                 T* residual) {
    Pinhole::compare(parameters, point, pixel, residual);
    const T disparity = parameters[0] * parameters[4] * (1.0 / point.z);
    residual[2] = residual[0] + (pixel[0] - pixel[2]) - disparity;
  }
};

}  // namespace alidade::cameras
