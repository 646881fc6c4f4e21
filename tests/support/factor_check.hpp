// Checks one factor against a reference, and draws the values to check it at.
#pragma once

#include <numbers>
#include <string>
#include <vector>

#include <alidade/check.hpp>

#include "tests/scenes/random.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {

using Values = std::vector<double>;

/// Rotations are checked at each of these angles.
constexpr double kAngles[] = {0, 1e-9, 0.015, 0.7, 2.9, std::numbers::pi};

Values random_values(scenes::Random& random, int count, double deviation = 1);
/// A turn about a random axis. At 0 and at pi, the quaternion's w is exactly 1 and 0.
Values random_rotation(scenes::Random& random, double angle);
Values random_pose(scenes::Random& random, double angle);

Values joined(Values first, const Values& second);

/// Of every factor in a set.
Values residuals_of(const Graph& graph, alidade_factor_set set = 0);

/// Checks the residual against `expected`, the Jacobians against differences, and those in float
/// against those in double.
void check_factor(Context& context, const std::string& type, const std::vector<Values>& values,
                  const std::vector<FieldValue>& fields, const Values& expected);

}  // namespace alidade::test
