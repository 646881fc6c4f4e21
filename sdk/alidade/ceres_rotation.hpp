/// The rotation functions that a Ceres functor calls, under their names and with their conventions:
/// quaternions are (w, x, y, z), and matrices are stored by columns unless stated. A port begins
///
///   namespace ceres = alidade::ceres_port;
///
/// The variable types "so3" and "se3" store (x, y, z, w), as Eigen does: use quaternion.hpp there.
#pragma once

#include <alidade/quaternion.hpp>

namespace alidade::ceres_port {

template <class T>
ALIDADE_FN Quaternion<T> from_wxyz(const T* q) {
  return {vec3(q + 1), q[0]};
}
template <class T>
ALIDADE_FN void to_wxyz(const Quaternion<T>& q, T* to) {
  to[0] = q.w;
  q.vec.store(to + 1);
}
template <class T>
ALIDADE_FN void to_rows(const Mat3<T>& matrix, T* to) {
  matrix.rows[0].store(to);
  matrix.rows[1].store(to + 3);
  matrix.rows[2].store(to + 6);
}

// NOLINTBEGIN(readability-identifier-naming): Ceres chooses these names.
template <class T>
ALIDADE_FN T DotProduct(const T* a, const T* b) {
  return dot3(a, b);
}
template <class T>
ALIDADE_FN void CrossProduct(const T* a, const T* b, T* result) {
  vec3(a).cross(vec3(b)).store(result);
}

template <class T>
ALIDADE_FN void AngleAxisRotatePoint(const T* angle_axis, const T* point, T* result) {
  angle_axis_rotate_point(angle_axis, point, result);
}
template <class T>
ALIDADE_FN void UnitQuaternionRotatePoint(const T* q, const T* point, T* result) {
  from_wxyz(q).rotate(vec3(point)).store(result);
}
template <class T>
ALIDADE_FN void QuaternionRotatePoint(const T* q, const T* point, T* result) {
  from_wxyz(q).normalised().rotate(vec3(point)).store(result);
}
template <class T>
ALIDADE_FN void QuaternionProduct(const T* a, const T* b, T* result) {
  to_wxyz(from_wxyz(a) * from_wxyz(b), result);
}

template <class T>
ALIDADE_FN void AngleAxisToQuaternion(const T* angle_axis, T* q) {
  to_wxyz(Quaternion<T>::exp(vec3(angle_axis)), q);
}
template <class T>
ALIDADE_FN void QuaternionToAngleAxis(const T* q, T* angle_axis) {
  from_wxyz(q).log().store(angle_axis);
}

/// This one stores its matrix by rows.
template <class T>
ALIDADE_FN void QuaternionToRotation(const T* q, T* matrix) {
  to_rows(from_wxyz(q).normalised().matrix(), matrix);
}
template <class T>
ALIDADE_FN void AngleAxisToRotationMatrix(const T* angle_axis, T* matrix) {
  to_rows(Quaternion<T>::exp(-vec3(angle_axis)).matrix(), matrix);
}

template <class T>
ALIDADE_FN void RotationMatrixToQuaternion(const T* m, T* q) {
  // Each case is the quaternion times one of its own coordinates, which is far from 0.
  const T trace = m[0] + m[4] + m[8];
  const Vec3<T> odd{m[5] - m[7], m[6] - m[2], m[1] - m[3]};
  const Vec3<T> even{m[5] + m[7], m[6] + m[2], m[1] + m[3]};
  Quaternion<T> scaled;
  if (trace >= 0) {
    scaled = {odd, 1 + trace};
  } else if (m[0] >= m[4] && m[0] >= m[8]) {
    scaled = {{1 + 2 * m[0] - trace, even.z, even.y}, odd.x};
  } else if (m[4] >= m[8]) {
    scaled = {{even.z, 1 + 2 * m[4] - trace, even.x}, odd.y};
  } else {
    scaled = {{even.y, even.x, 1 + 2 * m[8] - trace}, odd.z};
  }
  to_wxyz(scaled.normalised(), q);
}
template <class T>
ALIDADE_FN void RotationMatrixToAngleAxis(const T* matrix, T* angle_axis) {
  T q[4];
  RotationMatrixToQuaternion(matrix, q);
  QuaternionToAngleAxis(q, angle_axis);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace alidade::ceres_port
