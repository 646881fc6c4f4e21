#include "tests/support/files.hpp"
#include "tests/support/points.hpp"
#include "tests/support/shell.hpp"

namespace alidade::test {
namespace {

TEST_CASE_METHOD(Shell, "The LiDAR example closes its loop, and maps the yard", "[clouds][large]") {
  const int status = run("example_lidar_loop " + device_name() + " map.ply");
  CAPTURE(out, err);
  REQUIRE(status == 0);
  // The path is 106 m long, and a range is off by 2 cm.
  enum : std::uint8_t { kPosition, kAngle, kLast };
  const std::vector<double> odometry = numbers_after(out, "odometry");
  const std::vector<double> closed = numbers_after(out, "closed");
  CHECK(odometry.at(kLast) < 0.003 * 106);
  CHECK(closed.at(kPosition) < 0.06);
  CHECK(closed.at(kAngle) < 0.005);
  CHECK(closed.at(kPosition) < 0.7 * odometry.at(kPosition));
  CHECK(closed.at(kLast) < 0.3 * odometry.at(kLast));

  // Near the yard's walls there is nothing but them and the ground.
  const CloudFile map(folder.path("map.ply"));
  const Numbers x = values_of(map.view(), "x"), y = values_of(map.view(), "y"),
                z = values_of(map.view(), "z");
  int near_walls = 0, astray = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const long double inside = std::min(32 - std::abs(x[i]), 24 - std::abs(y[i]));
    if (inside > 2) continue;
    ++near_walls;
    astray += std::abs(std::min(inside, z[i])) > 0.1 ? 1 : 0;
  }
  // The walls' 224 m by 4 m have 22,400 cells.
  CHECK(near_walls > 15000);
  CHECK(astray < near_walls / 100);
}

}  // namespace
}  // namespace alidade::test
