#include "tests/support/harness.hpp"
#include "tests/support/mirrored_graph.hpp"
#include "tests/support/tour.hpp"

namespace alidade::test {
namespace {

/// Also checks that a defect leaves no numbers.
int rank_defect(Graph& graph) {
  const Eigen::Index size = graph.variables(0).tangent_size;
  const RowMatrix blocks = RowMatrix::Zero(graph.variables(0).count, size * size);
  const int defect = graph.covariance({{0, 0, std::nullopt, array_of(blocks)}}).rank_defect;
  CHECK((defect > 0 ? blocks.array().isNaN().all() : blocks.allFinite()));
  return defect;
}

TEST_CASE("The covariance of a random graph is the inverse of its Hessian") {
  Context context = make_context();
  for (const int seed : seeds(10)) {
    CAPTURE(seed);
    AffineGraph problem = AffineGraph::at_random(seed + 2000);
    const auto drawn = static_cast<int>(problem.factor_sets.size());
    problem.anchor();
    MirroredGraph both(context, problem);
    both.complicate(drawn);
    both.append(0, 2);
    Options options;
    options.set("level", seed % 3).set("memory", seed % 2 == 0 ? "normal" : "low");
    const DenseModel expected(both, both.start(), seed % 3);
    CHECK(both.graph.covariance({}, options).unknowns == expected.unknowns());
    CHECK(largest_difference(covariance_of(both.graph, options), expected.covariance()) < 1e-9);
  }
}

TEST_CASE("Blocks between variables that no factor joins are given without the others") {
  Context context = make_context();
  AffineGraph chain({{40, 3}}, {}, 1);
  for (int i = 0; i < 39; ++i) chain.draw(4, {0, 0}, {i, i + 1});
  chain.anchor();
  const RowMatrix expected = DenseModel(chain, chain.start()).covariance();
  const Graph::Numbers pairs{0, 5, 30, 27, 0, 5, 7, 7};
  const Graph::Numbers single{39};
  const std::vector<float> cross(36);
  const RowMatrix diagonal(3, 3);
  chain.make_graph(context).covariance({{0, 0, matrix(pairs, 2), matrix(cross, 9)},
                                        {0, 0, matrix(single, 1), matrix(diagonal.data(), 1, 9)}});
  CHECK(largest_difference(diagonal, expected.bottomRightCorner(3, 3)) < 1e-12);
  for (int k = 0; k < 36; ++k) {
    const int pair = k / 9 * 2;
    CHECK(cross[k] == Approx(expected(3 * pairs[pair] + k / 3 % 3, 3 * pairs[pair + 1] + k % 3)));
  }
}

TEST_CASE("The rank defect of a random graph is that of its Hessian") {
  Context context = make_context();
  int defective = 0;
  for (const int seed : seeds(16)) {
    CAPTURE(seed);
    MirroredGraph both(context, AffineGraph::at_random(seed + 3000));
    both.fix(0, 0.1, false);
    const int expected = DenseModel(both, both.start()).rank_defect();
    CHECK(both.graph.covariance({}).rank_defect == expected);
    defective += expected > 0 ? 1 : 0;
  }
  CHECK(defective >= 3);
}

TEST_CASE(
    "A graph with a free gauge converges, and reports its freedoms in place of a covariance") {
  Context context = make_context();
  const bool planar = GENERATE(true, false);
  const int freedoms = planar ? 3 : 6;
  Tour tour(context, planar, 60, 1);
  tour.link(0, 29);
  tour.link(0, 25, 4);
  tour.link(30, 59);
  CHECK(tour.graph.solve().termination == ALIDADE_CONVERGED);
  CHECK(rank_defect(tour.graph) == 2 * freedoms);
  tour.link(29, 30);
  CHECK(rank_defect(tour.graph) == freedoms);
  check_failure(
      [&] { call(alidade_graph_covariance, tour.graph.get(), nullptr, nullptr, 0, nullptr); },
      ALIDADE_INVALID_ARGUMENT, {std::to_string(freedoms) + " directions", "gauge"});

  std::vector<std::uint8_t> position(freedoms);
  std::fill_n(position.begin(), planar ? 2 : 3, 1);
  tour.graph.fix(0, {7}, position);
  CHECK(rank_defect(tour.graph) == (planar ? 1 : 3));
  tour.graph.fix(0, {7});
  CHECK(rank_defect(tour.graph) == 0);
}

TEST_CASE("Photographs leave seven freedoms, and one once a camera is fixed") {
  Context context = make_context();
  Tour tour(context, false, 12, 2);
  tour.add_photos("simple_radial", 150, 4);
  CHECK(tour.graph.solve().termination == ALIDADE_CONVERGED);
  CHECK(rank_defect(tour.graph) == 7);
  tour.graph.fix(0, {0});
  CHECK(rank_defect(tour.graph) == 1);
  tour.graph.fix(0, {6}, {1, 0, 0, 0, 0, 0});
  CHECK(rank_defect(tour.graph) == 0);
}

TEST_CASE("A long chain that is anchored at one end has a covariance") {
  Context context = make_context();
  const bool planar = GENERATE(true, false);
  constexpr int kPoses = 2000;
  Tour tour(context, planar, kPoses, 3);
  tour.link(0, kPoses - 1);
  CHECK(rank_defect(tour.graph) == (planar ? 3 : 6));
  tour.add_prior(0);
  REQUIRE(rank_defect(tour.graph) == 0);
  if (!planar) return;
  // Each measurement adds its unit of variance to the heading.
  const Graph::Numbers last{kPoses - 1};
  const std::vector<double> block(9);
  tour.graph.covariance({{0, 0, matrix(last, 1), matrix(block, 9)}});
  CHECK(block[8] == Approx(kPoses).epsilon(1e-4));
}

TEST_CASE("Units many decades apart scale a covariance, and make no defect") {
  Context context = make_context();
  AffineGraph problem({{4, 9}, {10, 3}}, {{300, 2, {0, 1}}}, 4);
  const RowMatrix expected = DenseModel(problem, problem.start()).covariance();
  const Eigen::VectorXd units = problem.vary_units(12);
  Graph graph = problem.make_graph(context);
  CHECK(largest_difference(units.asDiagonal() * covariance_of(graph) * units.asDiagonal(),
                           expected) < 1e-12);
}

TEST_CASE("A graph with nothing free has no defect") {
  Context context = make_context();
  MirroredGraph both(context, AffineGraph({{3, 2}, {2, 3}}, {{5, 2, {0, 0}}}, 5));
  both.fix(0, 1, true);
  CHECK(both.graph.covariance({}).unknowns == 0);
  CHECK(largest_difference(covariance_of(both.graph),
                           DenseModel(both, both.start()).covariance()) == 0);
}

}  // namespace
}  // namespace alidade::test
