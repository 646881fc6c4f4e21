/// The camera of Bundle Adjustment in the Large: an angle-axis rotation, a translation, a focal
/// length f and radial terms k1 and k2. It looks along -z, and pixels count from the image's
/// centre:
///
///   q = R point + t,   p = -(q.x, q.y) / q.z,   residual = f (1 + k1 |p|^2 + k2 |p|^4) p - pixel
#pragma once

#include <array>

#include <alidade/sdk.hpp>

namespace alidade::bal {

struct alignas(16) Reprojection {
  static constexpr auto name = "bal.reprojection";
  using Shape = alidade::Shape<2, Vector<9>, Point3>;

  double pixel[2];

  static constexpr auto fields() { return std::array{ALIDADE_FIELD(Reprojection, pixel)}; }

  template <class T>
  ALIDADE_FN bool operator()(const T* camera, const T* point, T* residual) const {
    T rotated[3];
    angle_axis_rotate_point(camera, point, rotated);
    project(camera, rotated, residual);
    return true;
  }

  template <class T>
  ALIDADE_FN bool linearize(const double* camera, const double* point, double* residual,
                            T* by_camera, T* by_point) const {
    const Stumpff s(dot3(camera, camera));
    double rotated[3];
    apply_about_axis(camera, s.c0, s.c1, s.c2, point, rotated);
    const Projection<double> seen = project(camera, rotated, residual);

    const T axis[3] = {T(camera[0]), T(camera[1]), T(camera[2])};
    const T arm[3] = {T(rotated[0]), T(rotated[1]), T(rotated[2])};
    const T p[2] = {T(seen.p[0]), T(seen.p[1])};
    const T focal = T(camera[6]);
    const T radius2 = T(seen.radius2);
    const T distortion = T(seen.distortion);
    const T bend = 2 * (T(camera[7]) + 2 * T(camera[8]) * radius2);
    const T scale = focal * T(seen.inverse_depth);
    ALIDADE_UNROLL
    for (int row = 0; row < 2; ++row) {
      T* out = by_camera + 9 * row;
      T* by_q = out + 3;
      ALIDADE_UNROLL
      for (int k = 0; k < 2; ++k) {
        by_q[k] = scale * (bend * p[row] * p[k] + (k == row ? distortion : 0));
      }
      by_q[2] = by_q[0] * p[0] + by_q[1] * p[1];
      out[6] = distortion * p[row];
      out[7] = focal * radius2 * p[row];
      out[8] = out[7] * radius2;

      // A change of the angle-axis vector turns the point by SO(3)'s left Jacobian times it.
      T torque[3];
      cross3(arm, by_q, torque);
      apply_about_axis(axis, T(s.c1), T(-s.c2), T(s.c3), torque, out);
      apply_about_axis(axis, T(s.c0), T(-s.c1), T(s.c2), by_q, by_point + 3 * row);
    }
    return true;
  }

 private:
  template <class T>
  struct Projection {
    T inverse_depth, p[2], radius2, distortion;
  };

  template <class T>
  ALIDADE_FN Projection<T> project(const T* camera, const T* rotated, T* residual) const {
    const T inverse_depth = -1.0 / (rotated[2] + camera[5]);
    const T x = (rotated[0] + camera[3]) * inverse_depth;
    const T y = (rotated[1] + camera[4]) * inverse_depth;
    const T radius2 = x * x + y * y;
    const T distortion = 1.0 + radius2 * (camera[7] + radius2 * camera[8]);
    const T scale = camera[6] * distortion;
    residual[0] = scale * x - pixel[0];
    residual[1] = scale * y - pixel[1];
    return {inverse_depth, {x, y}, radius2, distortion};
  }
};

}  // namespace alidade::bal
