// Maps a simulated LiDAR's loop: filters and registers the scans, closes the loop with a pose
// graph, and writes the map.
//
//   example_lidar_loop [DEVICE [MAP_FILE]]
#include <cstdio>
#include <exception>

#include "mapper.hpp"

namespace {

void print_errors(const char* title, const std::vector<Pose>& path,
                  const std::vector<Scan>& drive) {
  const auto count = static_cast<double>(path.size());
  double position2 = 0, angle2 = 0, last = 0;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const Pose error = drive[i].truth.inverse() * path[i];
    last = error.translation().norm();
    position2 += last * last / count;
    angle2 += std::pow(Eigen::AngleAxisd(error.linear()).angle(), 2) / count;
  }
  std::printf("%-10s %12.6f %12.6f %14.6f\n", title, sqrt(position2), sqrt(angle2), last);
}

}  // namespace

int main(int argc, char** argv) try {
  alidade::Context context(alidade::Options().set("device", argc > 1 ? argv[1] : "cpu"));
  const char* map_file = argc > 2 ? argv[2] : "map.pcd";
  const std::vector<Scan> drive = simulate_drive();

  Mapper mapper(context, drive.front().truth);
  for (const Scan& scan : drive) mapper.add(scan.points);
  std::puts("errors      RMS position    RMS angle  last position");
  print_errors("odometry", mapper.path(), drive);

  const int loops = mapper.find_loops();
  mapper.optimise();
  print_errors("closed", mapper.path(), drive);

  const alidade::Cloud map = mapper.map();
  alidade::write_cloud(map_file, map.view());
  std::printf("%zu scans, %d loop closures; wrote %lld points to %s\n", drive.size(), loops,
              static_cast<long long>(map.view().point_count), map_file);
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
