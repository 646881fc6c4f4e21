#include <algorithm>
#include <numeric>

#include "tests/support/harness.hpp"
#include "tests/support/mirrored_graph.hpp"
#include "tests/support/tour.hpp"

namespace alidade::test {
namespace {

using Eigen::VectorXd;

constexpr int kProblems = 20;

/// Problem i has variable i of set 0 and two of set 1. Set 2 holds constants.
struct AffineBatch {
  AffineBatch(Context& context, int seed)
      : both(context, AffineGraph({{kProblems, 3}, {2 * kProblems, 2}, {5, 4}}, {}, seed)) {
    for (int i = 0; i < 2 * kProblems; ++i) problems.push_back(i * 7 % kProblems);
    Graph::Numbers triples;
    Graph::Numbers pairs;
    for (int i = 0; i < 8 * kProblems; ++i) {
      const int variable = both.random.below(2 * kProblems);
      triples.insert(triples.end(), {both.random.below(5), problems[variable], variable});
      if (i % 4 == 0)
        pairs.insert(pairs.end(), {variable, (variable + kProblems) % (2 * kProblems)});
    }
    both.draw(2, {2, 0, 1}, triples);
    both.draw(3, {1, 1}, pairs);
    both.anchor();
    both.add_drawn();
    for (AffineGraph::Coordinate& constant : both.variable_sets[2].coordinates) {
      constant.fixed = true;
    }
  }

  Graph::BatchResults solve(const Options& options = {}) {
    return both.graph.solve_batch(kProblems, {{1, matrix(problems, 1)}, {0, std::nullopt}},
                                  options);
  }
  [[nodiscard]] double cost(int problem, const VectorXd& state, int level) const {
    AffineGraph alone = both;
    for (AffineGraph::FactorSet& set : alone.factor_sets) {
      for (AffineGraph::Factor& factor : set.factors) {
        const auto [id, number] = factor.variables.back();
        factor.removed |= id == 2 || (id == 0 ? number : problems[number]) != problem;
      }
    }
    return cost_of(alone, state, level);
  }

  MirroredGraph both;
  Graph::Numbers problems;
};

Graph valleys(Context& context, const std::vector<double>& xs, const std::vector<double>& ys) {
  Graph graph(context);
  graph.add_variables(matrix(xs, 1));
  graph.add_variables(matrix(ys, 1));
  Graph::Numbers pairs;
  for (auto i = static_cast<int>(xs.size()); i-- > 0;) pairs.insert(pairs.end(), 2, i);
  graph.add_factors("outside.valley", {0, 1}, matrix(pairs, 2));
  return graph;
}

Graph::BatchResults solve_valleys(Graph& graph, const Options& options = {}) {
  return graph.solve_batch(graph.variables(0).count, {{0, std::nullopt}, {1, std::nullopt}},
                           options);
}

TEST_CASE("Each problem of a batch reaches its minimum, with weights, levels, masks and bounds") {
  Context context = make_context();
  for (const int seed : seeds(4)) {
    CAPTURE(seed);
    AffineBatch batch(context, seed);
    MirroredGraph& both = batch.both;
    const int level = seed / 2 % 2;
    both.set_information(0, MirroredGraph::Form::kSquare, MirroredGraph::Definiteness::kSemi,
                         false);
    both.set_loss(1, "huber", 2);
    both.set_levels(0, {0, 0, 1, ALIDADE_OFF, 0});
    both.remove_factors(1, {3, 4});
    both.fix(0, seed % 4 == 3 ? 1 : 0.2, false);
    if (seed % 2 == 0) both.bound(1, 0.5);
    const VectorXd minimum = minimum_of(both, level);
    const Graph::BatchResults results = batch.solve(Options().set("level", level));
    const VectorXd state = state_of(both.graph);
    CHECK((state.tail(20) == both.start().tail(20)));
    for (int i = 0; i < kProblems; ++i) {
      CAPTURE(i, results.iterations[i]);
      CHECK(results.terminations[i] == ALIDADE_CONVERGED);
      CHECK(results.final_costs[i] == Approx(batch.cost(i, minimum, level)).epsilon(3e-6));
      CHECK(results.final_costs[i] == Approx(batch.cost(i, state, level)).epsilon(1e-10));
      if (seed % 2 == 0) continue;
      CHECK(results.initial_costs[i] == Approx(batch.cost(i, both.start(), level)).epsilon(1e-10));
    }
  }
}

TEST_CASE("The problems of a batch follow narrow valleys along the sides of their boxes") {
  Context context = make_context();
  for (const int seed : seeds(1)) {
    CAPTURE(seed);
    MirroredGraph both = valleys_in_boxes(context, 4, seed + 12);
    const Graph::BatchResults results = both.graph.solve_batch(4, {{0, std::nullopt}});
    CAPTURE(results.iterations);
    CHECK(results.terminations == Graph::Numbers(4, ALIDADE_CONVERGED));
    CHECK(both.graph.cost() == Approx(cost_of(both, minimum_of(both))).epsilon(3e-6));
  }
}

TEST_CASE("A problem takes the same steps in a batch as alone, whatever becomes of the others") {
  Context context = make_context();
  const std::vector<double> xs{-1.2, 1, NAN, 1.01, 1e200, -3};
  const std::vector<double> ys{1, 1, 2, 1, 3, -4};
  const Options options = std::move(Options().set("max_iterations", GENERATE(8, 200)));
  Graph graph = valleys(context, xs, ys);
  const Graph::BatchResults results = solve_valleys(graph, options);
  for (const int i : {0, 1, 3, 5}) {
    CAPTURE(i);
    Graph alone = valleys(context, {xs[i]}, {ys[i]});
    const Graph::BatchResults expected = solve_valleys(alone, options);
    CHECK(results.iterations[i] == expected.iterations[0]);
    CHECK(results.terminations[i] == expected.terminations[0]);
    CHECK(graph.values(0)[i] == alone.values(0)[0]);
    CHECK(results.final_costs[i] == Approx(alone.cost()).margin(1e-25));
    if (results.terminations[i] == ALIDADE_ITERATION_LIMIT) {
      CHECK(results.iterations[i] == 8);
    } else {
      CHECK(results.terminations[i] == ALIDADE_CONVERGED);
      CHECK(graph.values(1)[i] == Approx(1).epsilon(1e-10));
    }
  }
  CHECK(results.iterations[1] == 0);
  CHECK(results.iterations[0] >= 8);
  for (const int i : {2, 4}) {
    CHECK(results.terminations[i] == ALIDADE_NO_VALUE);
    CHECK(results.iterations[i] == 0);
    CHECK(graph.values(1)[i] == ys[i]);
  }
}

TEST_CASE("In a batch Powell's function converges, though its cost and its state both vanish") {
  Context context = make_context();
  Graph graph(context);
  graph.add_variables(matrix(std::vector<double>{3, -1, 0, 1}, 4));
  graph.add_factors("outside.singular", {0}, matrix(Graph::Numbers{0}, 1));
  CHECK(graph.solve_batch(1, {{0, std::nullopt}}).terminations[0] == ALIDADE_CONVERGED);
  check_near(graph.values(0), {0, 0, 0, 0}, 1e-7);
}

TEST_CASE("A problem without a value is not even moved inside its bounds") {
  Context context = make_context();
  Graph graph = valleys(context, {NAN, 0}, {5, 5});
  const double upper = 2;
  graph.set_bounds(1, std::nullopt, std::nullopt, matrix(&upper, 1, 1));
  check_failure([&] { graph.solve(); }, ALIDADE_NOT_FINITE, {"factor 1 of set 0"});
  CHECK(graph.values(1) == std::vector{5.0, 5.0});
  CHECK(solve_valleys(graph).terminations == Graph::Numbers{ALIDADE_NO_VALUE, ALIDADE_CONVERGED});
  CHECK_THAT(graph.values(1), Catch::Approx(std::vector{5.0, 1.0}));
}

TEST_CASE("Thousands of poses are each fitted to constant landmarks as one solve fits them") {
  Context context = make_context();
  constexpr int kPoses = 2000;
  Tour tour(context, false, kPoses, 1);
  const alidade_variable_set points = tour.add_landmarks(kPoses, 6);
  const VectorXd start = state_of(tour.graph);
  const Graph::BatchResults results = tour.graph.solve_batch(kPoses + 1, {{0, std::nullopt}});
  CHECK(std::ranges::count(results.terminations, int{ALIDADE_CONVERGED}) == kPoses + 1);
  const VectorXd batched = state_of(tour.graph);
  write_state(tour.graph, start);
  tour.graph.set_fixed(points, std::nullopt, matrix(std::vector<std::uint8_t>{1}, 1));
  CHECK(std::accumulate(results.final_costs.begin(), results.final_costs.end(), 0.0) ==
        Approx(tour.graph.solve(Options().set("cost_tolerance", 1e-12)).final_cost).epsilon(1e-6));
  CHECK(largest_difference(batched, state_of(tour.graph)) < 1e-3);
}

TEST_CASE("A batch that is not made of small independent problems is refused with the cause") {
  Context context = make_context();
  AffineBatch batch(context, 1);
  Graph& graph = batch.both.graph;
  batch.both.bound(0, 0.1);
  const auto refused = [&](const std::function<void()>& call, const std::string& words) {
    check_failure(call, ALIDADE_INVALID_ARGUMENT, {words});
    CHECK((state_of(graph) == batch.both.start()));
  };
  refused([&] { graph.solve_batch(-1, {{0, std::nullopt}}); }, "problem_count");
  refused([&] { graph.solve_batch(kProblems, {}); }, "set_count");
  refused([&] { graph.solve_batch(kProblems, {{3, std::nullopt}}); }, "3 variable sets");
  refused([&] { graph.solve_batch(kProblems, {{0, std::nullopt}, {0, std::nullopt}}); }, "twice");
  refused([&] { graph.solve_batch(kProblems, {{1, std::nullopt}}); }, "40 variables");
  refused([&] { graph.solve_batch(kProblems, {{0, matrix(batch.problems, 1)}}); }, "20 variables");
  refused([&] { graph.solve_batch(5, {{1, matrix(batch.problems, 1)}}); }, "index 7 in row 1");
  batch.both.draw(2, {0, 0}, {4, 4, 4, 5});
  batch.both.add_drawn();
  refused([&] { batch.solve(); }, "factor 1 of set 5 (dynamic.affine) joins two problems");
  graph.marginalise({{0, {4}}});
  refused([&] { batch.solve(); }, "prior");

  const Graph::Numbers one_problem(86);
  Graph large = AffineGraph({{86, 3}}, {{9, 3, {0}}}, 1).make_graph(context);
  refused([&] { large.solve_batch(1, {{0, matrix(one_problem, 1)}}); }, "more than 256");
}

}  // namespace
}  // namespace alidade::test
