// Surfaces to register. Each draw has other points, as each scan does.
#pragma once

#include "tests/scenes/scan_pair.hpp"
#include "tests/support/positions.hpp"

namespace alidade::test {

/// A corner and two sides.
using Wall = std::array<Eigen::Vector3d, 3>;

inline const Wall kFloor{{{-6, -4, -1}, {12, 0, 0}, {0, 8, 0}}};
inline const std::vector<Wall> kCorridor{
    kFloor, {{{-6, -4, -1}, {12, 0, 0}, {0, 0, 3}}}, {{{-6, 4, -1}, {12, 0, 0}, {0, 0, 3}}}};
inline const std::vector<Wall> kRoom{kCorridor[0],
                                     kCorridor[1],
                                     kCorridor[2],
                                     {{{-6, -4, -1}, {0, 8, 0}, {0, 0, 3}}},
                                     {{{6, -4, -1}, {0, 8, 0}, {0, 0, 3}}},
                                     {{{1, 0, -1}, {2, 2, 0}, {0, 1, 2}}}};

inline Positions draw_on(const std::vector<Wall>& walls, scenes::Random& random, int count = 6000,
                         double deviation = 0.01) {
  Positions points(count);
  for (Eigen::Vector3d& point : points) {
    const Wall& wall = walls[random.below(static_cast<int>(walls.size()))];
    const double along = random.uniform();
    point = wall[0] + along * wall[1] + random.uniform() * wall[2];
    point += noise(random, deviation);
  }
  return points;
}

template <class Motion>
Positions moved(const Motion& motion, Positions points) {
  for (Eigen::Vector3d& point : points) point = motion * point;
  return points;
}

inline Eigen::Isometry3d random_motion(scenes::Random& random, double shift, double degrees) {
  const Eigen::Translation3d translation(shift * noise(random, 1).normalized());
  return translation *
         Eigen::AngleAxisd(degrees * scenes::kTurn / 360, noise(random, 1).normalized());
}

}  // namespace alidade::test
