// Graphs on which a plausible rule stops early, or drifts.
#include <cmath>
#include <deque>

#include "tests/scenes/random.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using Reals = std::vector<double>;
using Numbers = std::vector<std::int32_t>;

/// x is drawn to `targets[0]` and y to `targets[1]`, and they to each other by `stiffness`.
Graph tied_pair(Context& context, const Reals& start, const Reals& targets, double stiffness) {
  Graph graph(context);
  graph.add_variables(matrix(start, 1));
  graph.add_factors("vector.difference", {0, 0}, matrix(Numbers{0, 1}, 2),
                    {{"measurement", matrix(Reals{0}, 1)}}, 1);
  graph.set_information(0, matrix(Reals{stiffness}, 1));
  graph.add_factors("vector.prior", {0}, matrix(Numbers{0, 1}, 1),
                    {{"measurement", matrix(targets, 1)}}, 1);
  return graph;
}

TEST_CASE("A stiff factor's strain does not keep a coordinate on a bound that it should leave") {
  Context context = make_context();
  const double stiffness = GENERATE(1e5, 1e7, 1e8);
  const std::string how = GENERATE("levenberg_marquardt", "dogleg", "batch");
  Graph graph = tied_pair(context, {0, -10}, {-1, 3}, stiffness);
  graph.set_bounds(0, matrix(Numbers{0}, 1), matrix(Reals{0}, 1), std::nullopt);
  if (how == "batch") {
    graph.solve_batch(1, {{0, matrix(Numbers{0, 0}, 1)}});
  } else {
    graph.solve(Options().set("algorithm", how));
  }
  CHECK(graph.values(0)[0] == Approx(1).margin(1e-2));
}

TEST_CASE("A stiff pair goes all the way to a bound, and the rest follow") {
  Context context = make_context();
  Graph graph = tied_pair(context, {2, 2}, {-50, -30}, 1e8);
  graph.set_bounds(0, matrix(Numbers{0}, 1), matrix(Reals{0}, 1), std::nullopt);
  CHECK(graph.solve().iterations < 15);
  CHECK(graph.values(0)[0] == 0);
}

TEST_CASE("Marginalising a coordinate on its bound leaves the others where they are") {
  Context context = make_context();
  Graph graph = tied_pair(context, {0, 0}, {5, 3}, 1);
  graph.set_bounds(0, matrix(Numbers{0}, 1), std::nullopt, matrix(Reals{1}, 1));
  graph.solve();
  graph.marginalise({{0, {0}}});
  graph.solve();
  CHECK(graph.values(0)[1] == Approx(2));
}

TEST_CASE("The cost of factors on fixed variables alone does not end a solve early") {
  Context context = make_context();
  Graph graph(context);
  graph.add_variables(matrix(Reals{-1.2, 1, 100, 0}, 1));
  graph.add_factors("outside.valley", {0, 0}, matrix(Numbers{0, 1, 2, 3}, 2));
  graph.fix(0, {2, 3});
  graph.solve();
  CHECK(graph.values(0)[0] == Approx(1).margin(0.02));
}

// Headings do not depend on positions much here, so the newest one's variance grows by the same
// amount with each step. False knowledge of the gauge would make it level off.
TEST_CASE(
    "A long window that is held by its oldest pose is as unsure of its heading as the whole "
    "history is") {
  constexpr int kSteps = 1200;
  constexpr int kReach = 3;
  Context context = make_context();
  const auto heading_variance = [&](std::size_t width) {
    scenes::Random random(1);
    Graph graph(context);
    graph.add_variables(matrix(Reals{0, 0, 0}, 3), "se2");
    graph.fix(0, {0});
    std::deque<std::int32_t> window{0};
    for (int step = 1; step <= kSteps; ++step) {
      const Reals poses = graph.values(0);
      const double* last = &poses[std::size_t{3} * window.back()];
      const Reals next{last[0] + std::cos(last[2]), last[1] + std::sin(last[2]), last[2]};
      const std::int32_t newest = graph.append_variables(0, matrix(next, 3))[0];
      Numbers pairs;
      Reals measurements;
      for (int back = 1; back <= std::min(step, kReach); ++back) {
        pairs.insert(pairs.end(), {window[window.size() - back], newest});
        measurements.insert(measurements.end(), {back + 0.05 * random.normal(),
                                                 0.05 * random.normal(), 0.02 * random.normal()});
      }
      const auto edges = graph.add_factors("se2.between", {0, 0}, matrix(pairs, 2),
                                           {{"measurement", matrix(measurements, 3)}});
      graph.set_information(edges, matrix(Reals{400, 400, 2500}, 3));
      window.push_back(newest);
      graph.fix(0, {window.front()});
      if (width < kSteps || step == kSteps) graph.solve();
      if (step > std::ssize(window) - 1) graph.fix(0, {window.front()}, {0});
      if (window.size() <= width) continue;
      graph.marginalise({{0, {window.front()}}});
      window.pop_front();
    }
    Reals block(9);
    graph.covariance({{0, 0, matrix(Numbers{window.back()}, 1), matrix(block, 9)}});
    return block[8];
  };
  CHECK(heading_variance(8) == Approx(heading_variance(kSteps + 1)).epsilon(0.03));
}

TEST_CASE("A camera that all images share does not spoil the order of a covariance") {
  constexpr int kImages = 400;
  constexpr int kPoints = 10000;
  scenes::Random random(1);
  Numbers seen;
  for (int point = 0; point < kPoints; ++point) {
    for (int view = 0; view < 3; ++view) seen.insert(seen.end(), {random.below(kImages), point, 0});
  }
  Reals weights(seen.size());
  for (double& weight : weights) weight = random.normal();
  Context context = make_context();
  context.load_plugin(test_plugin("dynamic"));
  Graph graph(context);
  for (const int count : {kImages, kPoints, 1}) graph.add_variables(matrix(Reals(count), 1));
  graph.add_factors("dynamic.affine", {0, 1, 2}, matrix(seen, 3),
                    {{"a", matrix(weights, 3)}, {"b", matrix(Reals{1}, 1)}}, 1);
  Reals variance(1);
  CHECK(graph.covariance({{2, 2, std::nullopt, matrix(variance, 1)}}).rank_defect == 0);
  // With the images eliminated first, the points would make a dense factor of 400 MB.
  CHECK(context.info().peak_bytes_reserved < 40e6);
}

}  // namespace
}  // namespace alidade::test
