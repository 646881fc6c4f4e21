#include <algorithm>
#include <numeric>
#include <thread>

#include "tests/scenes/data.hpp"
#include "tests/scenes/random.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using scenes::Scene;

/// From Ceres 2.1 with DENSE_SCHUR and a function tolerance of 1e-12.
constexpr double kSmallSceneMinimum = 826.180122;

Scene solved(Context& context, Scene scene, const Options& options = {},
             const char* type = "bal.reprojection") {
  Graph graph = scene.make_graph(context, type);
  const alidade_summary summary = graph.solve(options);
  CHECK(summary.initial_cost == Approx(scene.cost()).epsilon(1e-11));
  scene.take_state(graph);
  CHECK(summary.final_cost == Approx(scene.cost()).epsilon(1e-11));
  CHECK(summary.termination == ALIDADE_CONVERGED);
  return scene;
}

TEST_CASE("The real problems end within 0.01% of their published minima") {
  const auto [name, minimum] = GENERATE(table<std::string, double>(
      {{"problem-49-7776-pre.txt", 13344.32}, {"problem-21-11315-pre.txt", 30378.64}}));
  const std::filesystem::path file = scenes::data_folder() / "bal" / name;
  if (skipped(!exists(file), "there is no " + file.string())) return;
  Context context = make_context();
  CHECK(solved(context, scenes::read_bal(file)).cost() == Approx(minimum).epsilon(1e-4));
}

TEST_CASE("Every solver and precision reaches a scene's minimum, with either kind of derivative") {
  Context context = make_context();
  for (const char* type : {"bal.reprojection", "outside.reprojection"}) {
    for (const char* solver : {"dense_schur", "implicit_schur"}) {
      for (const auto& [stored, computed] :
           {std::pair{"double", "double"}, {"float", "double"}, {"float", "float"}}) {
        CAPTURE(type, solver, stored, computed);
        Options options;
        options.set("linear_solver", solver).set("jacobian_precision", stored);
        options.set("derivative_precision", computed);
        CHECK(solved(context, small_scene(), options, type).cost() ==
              Approx(kSmallSceneMinimum).epsilon(1e-5));
      }
    }
  }
}

TEST_CASE("The first damping does not change where a solve ends") {
  Context context = make_context();
  // Without the guard on each point's step, 1e-8 ends 0.025% above the minimum that Ceres finds.
  const Scene street = scenes::generate({"street", 640, 15000, 60000, 4});
  for (const double damping : {1e-8, 1e-5, 1e-2, 1.0}) {
    CAPTURE(damping);
    CHECK(solved(context, street, Options().set("initial_damping", damping)).cost() ==
          Approx(14204.62).epsilon(1e-4));
  }
}

TEST_CASE("Runs give the same bits, on any number of threads") {
  const std::string solver = GENERATE("dense_schur", "implicit_schur");
  const Scene scene = scenes::generate({"plaza", 40, 5000, 22000, 3});
  std::vector<Scene> results;
  for (const int threads : {1, 2, 3, 0, 0}) {
    Context context = make_context(threads);
    results.push_back(solved(context, scene, Options().set("linear_solver", solver)));
    CHECK((results.back().cameras == results.front().cameras));
    CHECK((results.back().points == results.front().points));
  }
}

TEST_CASE("Separate contexts solve from separate threads at once") {
  Context first = make_context();
  const Scene expected = solved(first, small_scene());
  std::vector<Scene> results(3, small_scene());
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (Scene& scene : results) {
      threads.emplace_back([&scene] {
        Context context = make_context();
        Graph graph = scene.make_graph(context);
        graph.solve();
        scene.take_state(graph);
      });
    }
  }
  for (const Scene& scene : results) CHECK((scene.points == expected.points));
}

TEST_CASE("The order of the observations does not change the minimum") {
  Scene scene = small_scene();
  scenes::Random random(1);
  const std::int64_t count = scene.observation_count();
  for (std::int64_t i = count - 1; i > 0; --i) {
    const std::int64_t j = random.below(static_cast<int>(i + 1));
    std::swap(scene.indices[i], scene.indices[j]);
    std::swap(scene.indices[count + i], scene.indices[count + j]);
    std::swap_ranges(&scene.pixels[2 * i], &scene.pixels[2 * i] + (i == j ? 0 : 2),
                     &scene.pixels[2 * j]);
  }
  Context context = make_context();
  CHECK(solved(context, scene).cost() == Approx(kSmallSceneMinimum).epsilon(1e-5));
}

TEST_CASE("Variables without factors keep their bits, and a point with one view is solved") {
  Scene scene = small_scene();
  const std::vector<double> camera{0.1, -0.0, 0, 1, 2, 1e300, 500, 0, 0};
  const std::vector<double> point{-0.0, 0, 1e300};
  const auto lone = static_cast<std::int32_t>(scene.points.size() / 3);
  scene.cameras.insert(scene.cameras.end(), camera.begin(), camera.end());
  scene.points.insert(scene.points.end(), {1, 1, 1});
  scene.points.insert(scene.points.end(), point.begin(), point.end());
  scene.indices.insert(scene.indices.begin() + scene.observation_count(), 0);
  scene.indices.push_back(lone);
  scene.pixels.insert(scene.pixels.end(), {30, -20});

  Context context = make_context();
  const Scene result = solved(
      context, scene, Options().set("linear_solver", GENERATE("dense_schur", "implicit_schur")));
  CHECK(result.cost() == Approx(kSmallSceneMinimum).epsilon(1e-5));
  const auto same_bits = [](double a, double b) {
    return a == b && std::signbit(a) == std::signbit(b);
  };
  CHECK(std::equal(camera.rbegin(), camera.rend(), result.cameras.rbegin(), same_bits));
  CHECK(std::equal(point.rbegin(), point.rend(), result.points.rbegin(), same_bits));
}

TEST_CASE("A repeated job takes no new memory, and a finished one leaves none in use") {
  Context context = make_context();
  const Options options =
      std::move(Options().set("linear_solver", GENERATE("auto", "implicit_schur")));
  solved(context, small_scene(), options);
  const alidade_context_info cold = context.info();
  CHECK(cold.allocations > 0);
  CHECK(cold.bytes_in_use == 0);
  for (int run = 0; run < 3; ++run) solved(context, small_scene(), options);
  CHECK(context.info().allocations == cold.allocations);
  CHECK(context.info().bytes_reserved == cold.bytes_reserved);
  context.trim();
  CHECK(context.info().bytes_reserved == 0);
}

TEST_CASE("The generator's scenes start at their published costs") {
  CHECK(scenes::generate({"street", 1723, 156502, 678718, 1}).cost() ==
        Approx(4342183.5).epsilon(2e-8));
  CHECK(scenes::generate({"plaza", 356, 226730, 1255268, 1}).cost() ==
        Approx(184395004).epsilon(5e-9));
}

}  // namespace
}  // namespace alidade::test
