// Distances from their definitions, in double.
#pragma once

#include "tests/support/grid.hpp"

namespace alidade::test {

/// `slack` bounds the rounding of a sum in float, in whatever order. With n elements and
/// u = 2^-24, it is (n + 4) u of an L1 or L2 distance and (2 n + 8) u for a cosine. It is 0 for
/// integers, and for floats that are whole numbers with a sum that a float holds.
struct Distance {
  double value, slack;
};

/// Of each query and each train row, stored by queries.
std::vector<Distance> distance_table(const std::string& metric, const Grid& queries,
                                     const Grid& trains);

}  // namespace alidade::test
