// Times the CPU beside PCL, on PCL's own structs. PCL uses one thread for all but normals, so each
// job is also timed on one.
//
//   bench_pcl [PART_OF_A_NAME]...
#include <fmt/core.h>

#include "tests/bench/problems.hpp"
#include "tests/bench/workloads.hpp"
#include "tests/oracles/pcl_peer.hpp"
#include "tests/scenes/scan.hpp"
#include "tests/scenes/scan_pair.hpp"

namespace alidade::bench {
namespace {

using pcl_peer::Points;

class Race {
 public:
  using Job = std::function<void()>;

  explicit Race(std::span<char*> words) : words_(words) {
    fmt::print("CPU, {} threads; medians of warm runs, in ms\n{:<38} {:>9} {:>17} {:>17}\n",
               all_.info().threads, "job", "PCL", "default", "one thread");
  }

  [[nodiscard]] bool wants(const std::string& name) const { return is_wanted(name, words_); }

  /// `ours` prepares a job on a context, and `theirs` is given the threads that it may use.
  void run(const std::string& name, double goal, const std::function<Job(Context&)>& ours,
           const std::function<void(int)>& theirs) {
    constexpr int kRounds = 3;
    double times[2][2] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
    for (int round = 0; round < kRounds; ++round) {
      for (const int k : {0, 1}) {
        Context& context = k == 0 ? all_ : single_;
        const int threads = context.info().threads;
        times[k][0] = std::min(times[k][0], median_seconds(ours(context)));
        times[k][1] = std::min(times[k][1], median_seconds([&] { theirs(threads); }, 0));
      }
    }
    fmt::print("{:<38} {:>9.2f}", name, 1e3 * times[0][1]);
    for (const auto& [own, peer] : times) fmt::print(" {:>9.2f} {:>6.1f}x", 1e3 * own, peer / own);
    if (goal > 0) {
      fmt::print("  goal {}x: {}", goal, times[0][1] >= goal * times[0][0] ? "met" : "MISSED");
    }
    fmt::print("\n");
    std::fflush(stdout);
  }

  void filter(const char* filter, const std::string& detail, const Points& points,
              const Options& options, const std::function<void(int)>& theirs, double goal = 0) {
    const std::string name = fmt::format("{} {}", filter, detail);
    if (!wants(name)) return;
    const auto ours = [&](Context& context) -> Job {
      return [&, cloud = std::make_shared<Cloud>(context)] {
        cloud->filter(filter, points.view(), options);
      };
    };
    run(name, goal, ours, theirs);
  }

 private:
  std::span<char*> words_;
  Context all_{Options().set("device", "cpu")};
  Context single_{Options().set("device", "cpu").set("threads", 1)};
};

constexpr double kGoal = 3;

void time_voxel_grid(Race& race, const std::string& detail, const Points& points, float leaf) {
  race.filter(
      "voxel-grid", detail, points, Options().set("leaf", double{leaf}),
      [&](int) { pcl_peer::voxel_grid(points, {leaf, leaf, leaf}); }, kGoal);
}

void time_neighbours(Race& race, const std::string& detail, const Points& points, double radius) {
  constexpr int kNeighbours = 20, kLeast = 5;
  race.filter("statistical-outliers", detail, points,
              Options().set("neighbours", kNeighbours).set("deviations", 2),
              [&](int) { pcl_peer::statistical_outliers(points, kNeighbours, 2, false); });
  race.filter("radius-outliers", detail, points,
              Options().set("radius", radius).set("min_neighbours", kLeast),
              [&](int) { pcl_peer::radius_outliers(points, radius, kLeast, false); });
  race.filter("normals", "of 20, " + detail, points, Options().set("neighbours", kNeighbours),
              [&](int threads) { pcl_peer::normals(points, kNeighbours, 0, {}, threads); });
  race.filter("normals", "in a radius, " + detail, points, Options().set("radius", radius),
              [&](int threads) { pcl_peer::normals(points, 0, radius, {}, threads); });
}

void print_error(const char* whose, const double* found, const scenes::ScanPair& pair) {
  const scenes::MotionError error(found, pair.target_from_source);
  fmt::print("  {} is {:.1f} cm and {:.2f} degrees from the published transform\n", whose,
             100 * error.shift, error.degrees);
}

/// From raw clouds. PCL gets the leaf and the reach that the defaults choose.
void time_registration(Race& race) {
  const std::string name = "registration";
  if (!race.wants(name)) return;
  const scenes::ScanPair pair;
  const Points source = pcl_peer::copy_of(pair.source.view());
  const Points target = pcl_peer::copy_of(pair.target.view());
  alidade_alignment found{};
  pcl_peer::Matrix theirs{};
  const auto ours = [&](Context& context) -> Race::Job {
    return [&, registration = std::make_shared<Registration>(context)] {
      registration->set_target(target.view());
      found = registration->align(source.view());
    };
  };
  race.run(name, kGoal, ours, [&](int) {
    theirs = pcl_peer::generalised_icp(source, target, static_cast<float>(found.leaf),
                                       found.max_distance);
  });
  fmt::print("  leaf {:.3g}, reach {:.3g}; {} after {} iterations\n", found.leaf,
             found.max_distance, found.ending_name, found.iterations);
  print_error("Alidade", found.transform, pair);
  print_error("PCL", theirs.data(), pair);
}

void run(std::span<char*> arguments) {
  Race race(arguments);
  for (const auto& [count, side] : {std::pair{120000, 15}, {1000000, 32}, {10000000, 100}}) {
    const std::string detail = fmt::format("{} target", count);
    if (!race.wants("voxel-grid " + detail)) continue;
    time_voxel_grid(race, detail, pcl_peer::copy_of(scenes::Scan(count, side, false).view()), 0.1F);
  }
  const std::filesystem::path folder = scenes::data_folder() / "clouds";
  if (!exists(folder)) {
    fmt::print("There is no {}, so the public clouds are not timed.\n", folder.string());
    return;
  }
  for (const auto& [name, length] : {std::pair{"cupcl_sample", 0.2F}, {"office1", 0.02F}}) {
    const Points points = pcl_peer::copy_of(CloudFile(folder / fmt::format("{}.pcd", name)).view());
    time_voxel_grid(race, name, points, length);
    time_neighbours(race, name, pcl_peer::finite(points), 2 * length);
  }
  time_registration(race);
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
