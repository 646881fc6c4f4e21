// Rigid motions, for turning a file's poses into a graph's and back.
#pragma once

#include <array>
#include <cmath>

#include <alidade/rotation.hpp>

namespace alidade::host::formats {

using Triple = std::array<double, 3>;

inline Triple triple(const double* values) { return {values[0], values[1], values[2]}; }

/// Turns by the unit quaternion (axis, w), and then shifts.
struct Rigid {
  /// Normalises the quaternion. If it is zero, w is not finite.
  static Rigid normalised(const Triple& shift, const Triple& axis, double w) {
    const double norm = std::hypot(std::hypot(axis[0], axis[1], axis[2]), w);
    return {shift, {axis[0] / norm, axis[1] / norm, axis[2] / norm}, w / norm};
  }
  /// From and to a value of the variable type "se3".
  static Rigid from_se3(const double* value) {
    return normalised(triple(value), triple(value + 3), value[6]);
  }
  [[nodiscard]] std::array<double, 7> se3() const {
    return {shift[0], shift[1], shift[2], axis[0], axis[1], axis[2], w};
  }

  [[nodiscard]] Triple turn(Triple point) const {
    apply_about_axis(axis.data(), 2 * w * w - 1, 2 * w, 2.0, point.data(), point.data());
    return point;
  }
  Triple operator*(const Triple& point) const {
    const Triple turned = turn(point);
    return {turned[0] + shift[0], turned[1] + shift[1], turned[2] + shift[2]};
  }
  Rigid operator*(const Rigid& first) const {
    Triple product{};
    cross3(axis.data(), first.axis.data(), product.data());
    for (int i = 0; i < 3; ++i) product[i] += w * first.axis[i] + first.w * axis[i];
    return normalised(*this * first.shift, product,
                      w * first.w - dot3(axis.data(), first.axis.data()));
  }
  [[nodiscard]] Rigid inverse() const {
    Rigid back{{}, {-axis[0], -axis[1], -axis[2]}, w};
    back.shift = back.turn({-shift[0], -shift[1], -shift[2]});
    return back;
  }

  Triple shift{}, axis{};
  double w = 1;
};

}  // namespace alidade::host::formats
