// Times each of the solver's features through the C API, from host arrays unless a row says not.
//
//   bench_features DEVICE REPEATS OBSERVATIONS [PART_OF_A_NAME]...
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <functional>

#include <Eigen/Geometry>
#include <fmt/core.h>

#include "host/stopwatch.hpp"
#include "tests/bench/problems.hpp"
#include "tests/scenes/random.hpp"

namespace alidade::bench {
namespace {

using scenes::Scene;

/// A BAL scene with poses that look along +z, and COLMAP's radial cameras.
struct PosedScene {
  /// With one camera, each image's pixels are scaled to the first one's focal length.
  PosedScene(const Scene& scene, bool one_camera) : points(scene.points), pixels(scene.pixels) {
    const Eigen::Quaterniond flip(0, 1, 0, 0);
    for (std::size_t first = 0; first < scene.cameras.size(); first += 9) {
      const double* camera = &scene.cameras[first];
      const Eigen::Vector3d axis(camera);
      const Eigen::Quaterniond back(Eigen::AngleAxisd(-axis.norm(), axis.normalized()));
      const Eigen::Vector3d centre = -(back * Eigen::Vector3d(camera + 3));
      const Eigen::Quaterniond turn = back * flip;
      poses.insert(poses.end(),
                   {centre.x(), centre.y(), centre.z(), turn.x(), turn.y(), turn.z(), turn.w()});
      if (first == 0 || !one_camera)
        cameras.insert(cameras.end(), {camera[6], 0, 0, camera[7], camera[8]});
    }
    for (std::int64_t i = 0; i < scene.observation_count(); ++i) {
      const std::int32_t image = scene.camera_of(i);
      variables.insert(variables.end(), {image, scene.point_of(i), one_camera ? 0 : image});
      const double scale =
          one_camera ? scene.cameras[6] / scene.cameras[std::size_t{9} * image + 6] : 1;
      pixels[2 * i] *= scale;
      pixels[2 * i + 1] *= -scale;
    }
  }

  [[nodiscard]] Graph make_graph(Context& context, bool calibrated) const {
    Graph graph(context);
    graph.add_variables(matrix(poses, 7), "se3");
    graph.add_variables(matrix(points, 3));
    alidade_array seen = matrix(variables, 3);
    if (calibrated) {
      seen.shape[1] = 2;
      const std::vector<double> intrinsics{cameras[0], cameras[0], 0, 0};
      graph.add_factors("pinhole.reprojection", {0, 1}, seen,
                        {{"pixel", matrix(pixels, 2)}, {"intrinsics", matrix(intrinsics, 4)}});
      return graph;
    }
    graph.add_variables(matrix(cameras, 5));
    graph.set_fixed(2, std::nullopt, matrix(std::vector<std::uint8_t>{0, 1, 1, 0, 0}, 5));
    graph.add_factors("colmap.radial", {0, 1, 2}, seen, {{"pixel", matrix(pixels, 2)}});
    return graph;
  }

  std::vector<double> poses, cameras, points, pixels;
  std::vector<std::int32_t> variables;
};

/// Cameras near the origin that each see points of their own, with a pixel of noise.
Graph make_trackers(Context& context, int count, int observations, std::vector<double>& poses) {
  constexpr double kFocal = 500;
  scenes::Random random(1);
  std::vector<std::int32_t> variables;
  std::vector<double> points;
  std::vector<double> pixels;
  for (int i = 0; i < count; ++i) {
    for (int k = 0; k < 6; ++k) poses.push_back((k < 3 ? 0.1 : 0.02) * random.normal());
    poses.push_back(1);
    for (int k = 0; k < observations; ++k) {
      const Eigen::Vector3d point(2 * random.normal(), 2 * random.normal(),
                                  5 + 10 * random.uniform());
      variables.push_back(i);
      points.insert(points.end(), point.begin(), point.end());
      for (const double along : {point.x(), point.y()})
        pixels.push_back(kFocal * along / point.z() + random.normal());
    }
  }
  Graph graph(context);
  graph.add_variables(matrix(poses, 7), "se3");
  graph.add_factors("pinhole.tracking", {0}, matrix(variables, 1),
                    {{"pixel", matrix(pixels, 2)},
                     {"point", matrix(points, 3)},
                     {"intrinsics", matrix(std::vector<double>{kFocal, kFocal, 0, 0}, 4)}});
  return graph;
}

std::string describe(const alidade_summary& summary) {
  return fmt::format("{} steps, {} linear, cost {:.9g}, {}, {}, {}", summary.iterations,
                     summary.linear_iterations, summary.final_cost, summary.termination_name,
                     summary.linear_solver, summary.jacobian_precision);
}

struct Table {
  /// One run to warm up, and then the median. `job` returns what it has to say.
  void row(const std::string& name, const std::function<std::string()>& job) const {
    if (!is_wanted(name, wanted)) return;
    context->trim();
    std::string remark = job();
    std::vector<double> times;
    for (int run = 0; run < repeats; ++run) {
      const host::Stopwatch clock;
      remark = job();
      times.push_back(clock.seconds());
    }
    std::ranges::sort(times);
    fmt::print("{:<36} {:>9.2f} {:>7.0f}  {}\n", name, 1e3 * times.at(times.size() / 2),
               static_cast<double>(context->info().peak_bytes_reserved) / 1e6, remark);
    std::fflush(stdout);
  }

  Context* context;
  int repeats;
  std::span<char*> wanted;
};

void time_small_jobs(const Table& table) {
  Context& context = *table.context;
  const PosedScene window(scenes::generate({"plaza", 10, 2500, 5000, 1}), true);
  table.row("window of 10 poses, 5,000 factors",
            [&] { return describe(window.make_graph(context, true).solve()); });
  table.row("window, 1 pose and 100 points leave", [&] {
    Graph graph = window.make_graph(context, true);
    std::vector<std::int32_t> points;
    for (std::size_t k = 0; k < window.variables.size(); k += 3) {
      if (window.variables[k] == 0) points.push_back(window.variables[k + 1]);
    }
    graph.remove_variables(1, {points.begin() + 100, points.end()});
    points.resize(100);
    return fmt::format("a prior of {} rows",
                       graph.factors(graph.marginalise({{0, {0}}, {1, points}})).residual_size);
  });

  std::vector<double> poses;
  Graph trackers = make_trackers(context, 10000, 200, poses);
  table.row("batch of 10,000 x 200 on the device", [&] {
    trackers.write_variables(0, matrix(poses, 7));
    const auto results = trackers.solve_batch(10000, {{0, std::nullopt}});
    return fmt::format("at most {} steps, {} converged", std::ranges::max(results.iterations),
                       std::ranges::count(results.terminations, ALIDADE_CONVERGED));
  });
}

void time_solves(const Table& table, const Scene& scene) {
  Context& context = *table.context;
  const auto solve = [&](const std::string& name, const std::function<void(Graph&)>& change,
                         const Options& options) {
    table.row(name, [&] {
      Graph graph = scene.make_graph(context);
      change(graph);
      return describe(graph.solve(options));
    });
  };
  solve("defaults", [](Graph&) {}, {});
  context.load_plugin(std::filesystem::canonical("/proc/self/exe").parent_path() /
                      "../lib/test-plugins/outside.so");
  table.row("automatic derivatives",
            [&] { return describe(scene.make_graph(context, "outside.reprojection").solve()); });
  for (const char* loss : {"huber", "cauchy"}) {
    solve(fmt::format("loss {}", loss), [&](Graph& graph) { graph.set_loss(0, loss, {2}); }, {});
  }
  solve("information",
        [](Graph& graph) { graph.set_information(0, matrix(std::vector<double>{2, 0.1, 2}, 3)); },
        {});
  solve("one camera fixed", [](Graph& graph) { graph.fix(0, {0}); }, {});
  const std::vector<std::pair<const char*, const char*>> choices{
      {"algorithm", "dogleg"},
      {"algorithm", "gauss_newton"},
      {"jacobian_precision", "double"},
      {"jacobian_precision", "bfloat16"},
      {"memory", "low"},
      {"linear_solver", "dense_schur"},
      {"linear_solver", "sparse_schur"},
      {"linear_solver", "explicit_schur"},
      {"linear_solver", "implicit_pcg"},
      {"linear_solver", "sparse_cholesky"}};
  for (const auto& [name, value] : choices) {
    Options options;
    solve(fmt::format("{}={}", name, value), [](Graph&) {}, options.set(name, value));
  }
  const PosedScene many(scene, false);
  const PosedScene one(scene, true);
  table.row("se3, a camera for each image",
            [&] { return describe(many.make_graph(context, false).solve()); });
  table.row("se3, one camera", [&] { return describe(one.make_graph(context, false).solve()); });
  table.row("se3, calibrated", [&] { return describe(one.make_graph(context, true).solve()); });
}

void time_questions(const Table& table, const Scene& scene) {
  Graph graph = scene.make_graph(*table.context);
  graph.fix(0, {0, 1});
  std::vector<double> blocks(scene.cameras.size() * 9);
  table.row("covariance of every camera", [&] {
    return fmt::format("rank defect {}",
                       graph.covariance({{0, 0, std::nullopt, matrix(blocks, 81)}}).rank_defect);
  });
  table.row("chi2 of every factor", [&] { return fmt::format("{} values", graph.chi2(0).size()); });
  table.row("model: linearize, gradient, Jv, J'v", [&] {
    Model model(graph);
    const alidade_model_info info = model.linearize();
    std::vector<double> columns(info.columns);
    std::vector<double> rows(info.rows);
    model.gradient(matrix(columns, 1));
    model.multiply(matrix(columns, 1), matrix(rows, 1));
    model.multiply_transposed(matrix(rows, 1), matrix(columns, 1));
    return fmt::format("{} x {}", info.rows, info.columns);
  });
}

void run(std::span<char*> arguments) {
  if (arguments.size() < 3) {
    throw std::invalid_argument(
        "usage: bench_features DEVICE REPEATS OBSERVATIONS [PART_OF_A_NAME]...");
  }
  Context context(Options().set("device", arguments[0]));
  const Table table{&context, std::stoi(arguments[1]), arguments.subspan(3)};
  const int observations = std::stoi(arguments[2]);
  const Scene scene =
      scenes::generate({"plaza", observations / 4000 + 30, observations / 5, observations, 11});
  fmt::print("{}, {} threads; median of {} warm runs; a plaza of {} cameras and {} observations\n",
             context.info().device_model, context.info().threads, table.repeats,
             scene.cameras.size() / 9, observations);
  fmt::print("{:<36} {:>9} {:>7}\n", "job", "ms", "peak MB");
  time_small_jobs(table);
  time_solves(table, scene);
  time_questions(table, scene);
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
