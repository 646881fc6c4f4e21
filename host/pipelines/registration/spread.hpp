#pragma once

#include <alidade/vec3.hpp>

#include "host/pipelines/filtering/fields.hpp"

namespace alidade::host {

/// Where a cloud is and how large, from quartiles of a sample, so that stray points do not matter.
struct Spread {
  /// Of a cloud whose fields are x, y and z.
  Spread(Device& device, PointFields& positions, std::int64_t count);

  /// Whether the sample met enough finite points, or all that there are.
  bool is_telling = true;
  Vec3<double> centre{};
  double radius = 0;  ///< It holds three quarters of the points that are not at the centre.
  double finite_count = 0;
};

}  // namespace alidade::host
