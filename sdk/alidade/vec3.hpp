/// Vectors and matrices of size three, for floats, doubles and duals in any mix. They compile in a
/// fraction of the time that Eigen's take.
#pragma once

#include <alidade/portable.hpp>

namespace alidade {

template <class T>
struct Vec3;

template <class T>
ALIDADE_FN Vec3<T> vec3(const T& x, const T& y, const T& z) {
  return {x, y, z};
}
template <class T>
ALIDADE_FN Vec3<T> vec3(const T* coordinates) {
  return {coordinates[0], coordinates[1], coordinates[2]};
}

template <class T>
struct Vec3 {
  T x, y, z;

  template <class U>
  [[nodiscard]] ALIDADE_FN auto dot(const Vec3<U>& b) const {
    return x * b.x + y * b.y + z * b.z;
  }
  template <class U>
  [[nodiscard]] ALIDADE_FN auto cross(const Vec3<U>& b) const {
    return vec3(y * b.z - z * b.y, z * b.x - x * b.z, x * b.y - y * b.x);
  }
  [[nodiscard]] ALIDADE_FN T squared_norm() const { return dot(*this); }
  [[nodiscard]] ALIDADE_FN T norm() const { return sqrt(squared_norm()); }

  template <class U>
  [[nodiscard]] ALIDADE_FN Vec3<U> cast() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }
  template <class U>
  ALIDADE_FN void store(U* to) const {
    to[0] = static_cast<U>(x);
    to[1] = static_cast<U>(y);
    to[2] = static_cast<U>(z);
  }
};

template <class A, class B>
ALIDADE_FN auto operator+(const Vec3<A>& a, const Vec3<B>& b) {
  return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}
template <class A, class B>
ALIDADE_FN auto operator-(const Vec3<A>& a, const Vec3<B>& b) {
  return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}
template <class T>
ALIDADE_FN Vec3<T> operator-(const Vec3<T>& a) {
  return {-a.x, -a.y, -a.z};
}
template <class Scalar, class T>
ALIDADE_FN auto operator*(const Scalar& scale, const Vec3<T>& a) {
  return vec3(scale * a.x, scale * a.y, scale * a.z);
}
template <class T, class Scalar>
ALIDADE_FN auto operator*(const Vec3<T>& a, const Scalar& scale) {
  return scale * a;
}
template <class T, class Scalar>
ALIDADE_FN auto operator/(const Vec3<T>& a, const Scalar& divisor) {
  return (1 / divisor) * a;
}

template <class T>
struct Mat3 {
  Vec3<T> rows[3];

  /// The matrix of p -> diagonal p + v x p.
  ALIDADE_FN static Mat3 skew(const Vec3<T>& v, const T& diagonal) {
    return {{{diagonal, -v.z, v.y}, {v.z, diagonal, -v.x}, {-v.y, v.x, diagonal}}};
  }

  template <class U>
  [[nodiscard]] ALIDADE_FN auto apply(const Vec3<U>& p) const {
    return vec3(rows[0].dot(p), rows[1].dot(p), rows[2].dot(p));
  }
  template <class U>
  [[nodiscard]] ALIDADE_FN auto apply_transposed(const Vec3<U>& p) const {
    return p.x * rows[0] + p.y * rows[1] + p.z * rows[2];
  }
};

}  // namespace alidade
