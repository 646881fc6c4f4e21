#pragma once

#include <alidade/vec3.hpp>

#include "host/pipelines/filtering/fields.hpp"

namespace alidade::host {

/// Where a cloud is and how large, from quartiles of a sample, so that stray points do not matter.
/// Copies of one point, as a sensor's failed returns often are, count once.
struct Spread {
  Spread() = default;
  /// Of a cloud whose fields are x, y and z.
  Spread(Device& device, PointFields& positions);

  /// About how far apart the points would be on a surface of their extent.
  [[nodiscard]] double spacing() const { return count > 0 ? 2 * radius / sqrt(count) : 0; }

  Vec3<double> centre{};
  double radius = 0;  ///< It holds three quarters of the points.
  double count = 0;
};

/// The length by which two clouds are registered. It leaves some thousands of points of the
/// smaller, and is no finer than either's spacing. Sources of about one size get the same for one
/// target.
double grain_for(const Spread& source, const Spread& target);

}  // namespace alidade::host
