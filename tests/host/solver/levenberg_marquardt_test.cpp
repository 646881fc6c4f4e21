// How a solve ends, and what it leaves behind.
#include <cmath>
#include <numeric>

#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

/// One factor on each value, added last to first, so that the solver has to reorder them.
Graph logarithms(Context& context, const std::vector<double>& values) {
  std::vector<std::int32_t> indices(values.size());
  std::iota(indices.rbegin(), indices.rend(), 0);
  Graph graph(context);
  graph.add_variables(matrix(values, 1));
  graph.add_factors("outside.logarithm", {0}, matrix(indices, 1),
                    {{"target", matrix(std::vector<double>(values.size(), 2), 1)},
                     {"enabled", matrix(std::vector<std::int32_t>(values.size(), 1), 1)}});
  return graph;
}

Graph root(Context& context, double start, double slope_factor) {
  const std::int32_t index = 0;
  Graph graph(context);
  graph.add_variables(matrix(&start, 1, 1));
  graph.add_factors(
      "outside.root", {0}, matrix(&index, 1, 1),
      {{"constants", alidade_matrix(&slope_factor, ALIDADE_UINT8, 1, sizeof(double))}});
  return graph;
}

TEST_CASE("However a solve is ended, its cost is that of the state that it leaves") {
  Context context = make_context();
  scenes::Scene scene = small_scene();
  Graph graph = scene.make_graph(context);
  alidade_summary summary{};
  SECTION("by the limit on iterations") {
    const int limit = GENERATE(0, 2);
    summary = graph.solve(Options().set("max_iterations", limit));
    CHECK(summary.termination == ALIDADE_ITERATION_LIMIT);
    CHECK(summary.iterations == limit);
  }
  SECTION("by the limit on time") {
    summary = graph.solve(Options().set("max_seconds", 0));
    CHECK(std::string(summary.termination_name) == "time_limit");
  }
  SECTION("by the callback, which sees each state") {
    summary = graph.solve({}, [&](const alidade_progress& now) {
      scene.take_state(graph);
      CHECK(now.cost == Approx(scene.cost()).epsilon(1e-11));
      return now.iteration < 2;
    });
    CHECK(summary.termination == ALIDADE_CANCELLED);
    CHECK(summary.iterations == 2);
  }
  scene.take_state(graph);
  CHECK(summary.final_cost == Approx(scene.cost()).epsilon(1e-11));
}

TEST_CASE("A step to where a factor has no value is rejected, and the state restored") {
  Context context = make_context();
  Graph graph = logarithms(context, {100, 3});
  const alidade_summary first = graph.solve(Options().set("max_iterations", 1));
  CHECK(first.initial_cost ==
        Approx(9 * (std::pow(std::log(50), 2) + std::pow(std::log(1.5), 2)) / 2));
  CHECK(first.accepted_iterations == 0);
  CHECK(first.final_cost == first.initial_cost);
  CHECK(read(graph, 0, 2) == std::vector{100.0, 3.0});

  CHECK(graph.solve().termination == ALIDADE_CONVERGED);
  CHECK_THAT(read(graph, 0, 2), Catch::Approx(std::vector{2.0, 2.0}).epsilon(1e-12));
}

TEST_CASE("A factor without a value or a derivative at the start is named") {
  Context context = make_context();
  Graph graph = logarithms(context, {3, GENERATE(-1.0, double{NAN}), 3, 3, 3});
  check_failure([&] { graph.solve(); }, ALIDADE_NOT_FINITE,
                {"factor 3 of set 0", "outside.logarithm", "residual"});
  graph.write_variables(0, matrix(std::vector<double>(5, 3), 1));
  CHECK(graph.solve().final_cost < 1e-20);

  check_failure([&] { root(context, 0, 1).solve(); }, ALIDADE_NOT_FINITE,
                {"factor 0 of set 0", "outside.root", "derivative"});
}

TEST_CASE("Hand-written derivatives are used, and wrong ones stall the solve in place") {
  Context context = make_context();
  Graph right = root(context, 2, 1);
  CHECK(right.solve().termination == ALIDADE_CONVERGED);
  CHECK(read(right, 0, 1)[0] == Approx(1).epsilon(1e-12));

  Graph wrong = root(context, 2, -1);
  CHECK(wrong.solve().termination == ALIDADE_STALLED);
  CHECK(read(wrong, 0, 1)[0] == 2);
}

TEST_CASE("A graph without factors, or at its minimum, converges where it is") {
  Context context = make_context();
  Graph empty(context);
  CHECK(empty.solve().termination == ALIDADE_CONVERGED);
  CHECK(logarithms(context, {}).solve().final_cost == 0);
  CHECK(logarithms(context, {2, 2}).solve().iterations == 0);
}

TEST_CASE("Tolerances of zero end at the rounding of the cost") {
  Context context = make_context();
  const alidade_summary summary = small_scene().make_graph(context).solve(
      Options().set("cost_tolerance", 0).set("step_tolerance", 0));
  CHECK(summary.termination == ALIDADE_CONVERGED);
  CHECK_THAT(summary.reason, Catch::Contains("rounding"));
}

TEST_CASE("A graph cannot be changed from its own callback") {
  Context context = make_context();
  Graph graph = logarithms(context, {3});
  const std::vector<double> values{5};
  graph.solve({}, [&](const alidade_progress&) {
    for (const auto& change : std::vector<std::function<void()>>{
             [&] { graph.add_variables(matrix(values, 1)); },
             [&] { graph.write_variables(0, matrix(values, 1)); }, [&] { graph.solve(); }}) {
      check_failure(change, ALIDADE_INVALID_ARGUMENT, {"being solved"});
    }
    return false;
  });
}

}  // namespace
}  // namespace alidade::test
