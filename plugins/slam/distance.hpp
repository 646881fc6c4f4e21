#pragma once

#include <alidade/sdk.hpp>

namespace alidade::slam {

/// The length of `offset`. At 0 it takes its slope from the side of positive x, so that a landmark
/// which starts at its observer's position can leave it.
template <class T>
ALIDADE_FN T distance(const Vec3<T>& offset) {
  const T squared = offset.squared_norm();
  const double length = sqrt(value_of(squared));
  return chain(length, length > 0 ? 0.5 / length : 0, squared, length > 0 ? 0 : 1, offset.x);
}

}  // namespace alidade::slam
