// The point of each voxel that is nearest to its centroid.
#pragma once

#include <cstdint>

#include "means.hpp"

namespace alidade::filters {

/// Distances are compared by the upper half of a double, and of equal ones the first point wins.
template <class T>
struct ChooseNearest {
  clouds::Vectors<T> positions;
  clouds::Vectors<double> centroids;
  std::int32_t points, rows;
  Ranks voxels;
  Outputs outputs;
  Wide* nearest;
  std::int32_t* chosen;

  template <class Team>
  ALIDADE_FN void operator()(Team& team) const {
    team.for_each(rows, [this](std::int64_t row) { nearest[row] = 0; });
    team.meet();
    team.update_each(points, [this](std::int64_t point) { offer(point); });
    team.meet();
    team.for_each(rows,
                  [this](std::int64_t row) { chosen[row] = matching::train_in(~nearest[row]); });
  }

  ALIDADE_FN void offer(std::int64_t point) const {
    const std::int32_t row = outputs.row(voxels.of_point(point));
    if (row < 0) return;
    double squared = 0;
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k) {
      const double gap = positions[point][k] - centroids[row][k];
      squared = fma(gap, gap, squared);
    }
    const auto score = static_cast<matching::Score>(ordinal_of(squared) >> 31);
    raise_to(nearest + row, ~matching::key_of(score, static_cast<std::uint32_t>(point)));
  }
};

}  // namespace alidade::filters
