// Times registration of the public pair of scans, and the neighbour search, through the C API.
//
//   bench_registration DEVICE [PART_OF_A_NAME]...
#include <fmt/core.h>

#include "tests/bench/problems.hpp"
#include "tests/bench/workloads.hpp"
#include "tests/scenes/random.hpp"
#include "tests/scenes/scan_pair.hpp"

namespace alidade::bench {
namespace {

void time_registration(const Context& context, std::span<char*> words) {
  constexpr double kGoalMicroseconds = 2000;
  if (!std::filesystem::exists(scenes::ScanPair::folder())) {
    return fmt::print("There is no {}, so registration is not timed.\n",
                      scenes::ScanPair::folder().string());
  }
  const scenes::ScanPair scans;
  const auto time = [&](const std::string& name, const Options& options, bool from_the_start) {
    if (!is_wanted(name, words)) return;
    Registration kept(context, options);
    kept.set_target(scans.target.view());
    alidade_alignment found{};
    const double microseconds =
        1e6 * median_seconds([&] {
          if (from_the_start)
            (kept = Registration(context, options)).set_target(scans.target.view());
          found = kept.align(scans.source.view());
        });
    const scenes::MotionError error(found.transform, scans.target_from_source);
    fmt::print("{:<40} {:>10.0f}  {} points, {} after {}, {:.1f} cm and {:.2f} degrees off", name,
               microseconds, found.points, found.ending_name, found.iterations, 100 * error.shift,
               error.degrees);
    if (name == "register" && context.info().device_kind == ALIDADE_CUDA) {
      fmt::print("; goal {}: {}", kGoalMicroseconds,
                 microseconds <= kGoalMicroseconds ? "met" : "MISSED");
    }
    fmt::print("\n");
  };
  time("register", {}, true);
  time("register, the target kept", {}, false);
  time("register, no iterations", Options().set("max_iterations", 0), true);
  time("register point-to-plane", Options().set("method", "point-to-plane"), true);
  time("register point-to-point", Options().set("method", "point-to-point"), true);
  time("register all points", Options().set("all_points", 1), true);
}

/// A rolling surface in random order. With `strays`, a tenth are at the origin and a few far away.
std::vector<float> surface(int count, bool strays) {
  scenes::Random random(2);
  const double side = std::sqrt(count) / 30;
  std::vector<float> points;
  for (int i = 0; i < count; ++i) {
    const double x = side * random.uniform();
    const double y = side * random.uniform();
    const double scale = !strays ? 1 : i % 10 == 0 ? 0 : i % 50 == 1 ? 1e12 : 1;
    for (const double value : {x, y, 3 + std::sin(0.3 * x) + std::cos(0.2 * y)}) {
      points.push_back(static_cast<float>(scale * value));
    }
  }
  return points;
}

void time_searches(const Context& context, int count, bool strays, std::span<char*> words) {
  const std::vector<float> points = surface(count, strays);
  std::array<alidade_array, 3> axes{};
  std::array<alidade_named_array, 3> fields{};
  for (int k = 0; k < 3; ++k) {
    axes.at(k) = matrix(points.data() + k, count, 1);
    axes.at(k).strides[0] *= 3;
    fields.at(k) = {sizeof(alidade_named_array), std::array{"x", "y", "z"}.at(k), &axes.at(k)};
  }
  Cloud kept(context, context.info().device_kind);
  Cloud result(context, context.info().device_kind);
  kept.filter("finite", {sizeof(alidade_cloud_view), 3, count, fields.data()});
  const auto time = [&](const char* what, const std::function<void()>& job) {
    const std::string name = fmt::format("{} {}{}", what, count, strays ? " with strays" : "");
    if (is_wanted(name, words)) fmt::print("{:<40} {:>10.0f}\n", name, 1e6 * median_seconds(job));
  };
  const auto time_filter = [&](const char* what, const char* filter, const Options& options) {
    time(what, [&] { result.filter(filter, kept.view(), options); });
  };
  time("index", [&] { const PointIndex index(context, kept.view()); });
  time_filter("normals", "normals", {});
  if (strays) return;
  time_filter("normals within 0.1", "normals", Options().set("radius", 0.1));
  time_filter("statistical-outliers", "statistical-outliers", {});
  time_filter("radius-outliers", "radius-outliers",
              Options().set("radius", 0.1).set("min_neighbours", 5));
}

void run(std::span<char*> arguments) {
  if (arguments.empty())
    throw std::invalid_argument("usage: bench_registration DEVICE [PART_OF_A_NAME]...");
  const Context context(Options().set("device", arguments[0]));
  fmt::print("{}, {} threads; medians of warm runs\n{:<40} {:>10}\n", context.info().device_model,
             context.info().threads, "job", "us");
  time_registration(context, arguments.subspan(1));
  for (const int count : {6000, 120000, 1000000})
    time_searches(context, count, false, arguments.subspan(1));
  time_searches(context, 1000000, true, arguments.subspan(1));
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
