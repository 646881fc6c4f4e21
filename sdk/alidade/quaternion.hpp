/// Hamilton's quaternions as rotations, stored as (x, y, z, w), for floats, doubles and duals.
#pragma once

#include <alidade/rotation.hpp>
#include <alidade/vec3.hpp>

namespace alidade {

template <class T>
struct Quaternion {
  Vec3<T> vec;
  T w;

  /// The turn by |angle_axis| radians about `angle_axis`.
  ALIDADE_FN static Quaternion exp(const Vec3<T>& angle_axis) {
    const T x = angle_axis.squared_norm();
    const Stumpff half(value_of(x) / 4);
    return {chain(half.c1 / 2, (half.c3 - half.c2) / 16, x) * angle_axis,
            chain(half.c0, -half.c1 / 8, x)};
  }

  /// The angle-axis vector, no longer than pi. The quaternion may have any length but 0.
  [[nodiscard]] ALIDADE_FN Vec3<T> log() const {
    const double sign = w < 0 ? -1 : 1;
    return (2 * sign * angle_over_sine<T>(vec.squared_norm(), sign * w)) * vec;
  }

  [[nodiscard]] ALIDADE_FN Quaternion conjugate() const { return {-vec, w}; }

  [[nodiscard]] ALIDADE_FN Quaternion normalised() const {
    const T scale = 1 / sqrt(vec.squared_norm() + w * w);
    return {scale * vec, scale * w};
  }

  // These three need a quaternion of unit length.
  template <class U>
  [[nodiscard]] ALIDADE_FN auto rotate(const Vec3<U>& p) const {
    const auto twice = 2 * vec.cross(p);
    return p + w * twice + vec.cross(twice);
  }
  template <class U>
  [[nodiscard]] ALIDADE_FN auto rotate_back(const Vec3<U>& p) const {
    return conjugate().rotate(p);
  }
  [[nodiscard]] ALIDADE_FN Mat3<T> matrix() const {
    const Vec3<T> twice = 2 * vec;
    const Mat3<T> turn = Mat3<T>::skew(w * twice, 2 * w * w - 1);
    return {
        {turn.rows[0] + vec.x * twice, turn.rows[1] + vec.y * twice, turn.rows[2] + vec.z * twice}};
  }

  template <class U>
  [[nodiscard]] ALIDADE_FN Quaternion<U> cast() const {
    return {vec.template cast<U>(), static_cast<U>(w)};
  }
  ALIDADE_FN void store(T* xyzw) const {
    vec.store(xyzw);
    xyzw[3] = w;
  }
};

template <class T>
ALIDADE_FN Quaternion<T> quaternion(const T* xyzw) {
  return {vec3(xyzw), xyzw[3]};
}

template <class A, class B>
ALIDADE_FN auto operator*(const Quaternion<A>& a, const Quaternion<B>& b) {
  return Quaternion<decltype(a.w * b.w)>{a.w * b.vec + b.w * a.vec + a.vec.cross(b.vec),
                                         a.w * b.w - a.vec.dot(b.vec)};
}

}  // namespace alidade
