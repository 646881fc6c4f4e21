// Graphs of the kinds that users bring, with the shipped factor types.
#include <set>

#include "tests/support/affine_graph.hpp"
#include "tests/support/harness.hpp"
#include "tests/support/tour.hpp"

namespace alidade::test {
namespace {

/// Checks the automatic choice's minimum against a factorisation's of the full system.
alidade_summary solve_both_ways(Graph& graph) {
  const Eigen::VectorXd start = state_of(graph);
  const alidade_summary summary = graph.solve();
  CHECK(summary.termination == ALIDADE_CONVERGED);
  write_state(graph, start);
  CHECK(summary.final_cost ==
        Approx(graph.solve(Options().set("linear_solver", "sparse_cholesky")).final_cost)
            .epsilon(1e-4));
  return summary;
}

/// Prices differ between GPUs, so there only the system that was solved is checked.
void check_choice(const alidade_summary& summary, const std::string& on_cpu) {
  const std::string chosen = summary.linear_solver;
  CHECK(chosen.ends_with("schur") == on_cpu.ends_with("schur"));
  if (!on_cuda()) CHECK(chosen == on_cpu);
}

/// With errors of unit variance, twice the least cost has a chi-squared distribution.
void check_noise_is_left(const alidade_summary& summary, int freedoms) {
  CHECK(2 * summary.final_cost == Approx(freedoms).margin(4 * std::sqrt(2 * freedoms)));
}

TEST_CASE("The automatic choice factorises a pose graph: densely if it is tiny") {
  Context context = make_context();
  const int poses = GENERATE(10, 1000);
  Tour tour(context, true, poses, 1);
  tour.link(0, poses);
  tour.link(0, poses / 2, 5);
  check_choice(solve_both_ways(tour.graph), poses == 10 ? "dense_cholesky" : "sparse_cholesky");
}

TEST_CASE("The automatic choice factorises the reduced matrix of a video") {
  Context context = make_context();
  Graph graph = scenes::generate({"street", 200, 2000, 8000, 1}).make_graph(context);
  check_choice(solve_both_ways(graph), "sparse_schur");
}

TEST_CASE("The automatic choice forms no matrix for many photographs of one place") {
  Context context = make_context();
  Tour tour(context, false, 250, 2);
  tour.graph.fix(tour.add_photos("simple_radial", 1500, 12) + 1, {0}, {0, 1, 1, 0});
  const alidade_summary summary = tour.graph.solve();
  check_choice(summary, "implicit_schur");
  CHECK(summary.reduced_size == 250 * 6 + 4);
  check_noise_is_left(summary, 2 * 1500 * 12 - 3 * 1500 - 1502 + 7);
}

TEST_CASE("A self-calibration that is nearly critical converges as it does with exact steps") {
  Context context = make_context();
  const auto solve = [&](const Options& options) {
    Tour tour(context, false, 250, 2);
    tour.add_photos("simple_radial", 1500, 12);
    return tour.graph.solve(options);
  };
  Options exact;
  const alidade_summary best =
      solve(exact.set("linear_solver", "dense_schur").set("jacobian_precision", "double"));
  const alidade_summary summary = solve({});
  CHECK(summary.final_cost == Approx(best.final_cost).epsilon(1e-4));
  CHECK(summary.iterations <= 5 * best.iterations);
}

TEST_CASE("The automatic choice does not factorise a tangle, whose factor would be dense") {
  Context context = make_context();
  AffineGraph tangle({{4000, 3}}, {{30000, 3, {0, 0}}}, 1);
  tangle.anchor();
  const alidade_summary summary = tangle.make_graph(context).solve();
  CHECK(summary.termination == ALIDADE_CONVERGED);
  check_choice(summary, "implicit_pcg");
}

TEST_CASE("The automatic choice forms a matrix that is much smaller than its Jacobians") {
  Context context = make_context();
  constexpr int kPlaces = 1000;
  constexpr int kShared = 12;
  // Each pair of places shares some points, which they measure as offsets.
  AffineGraph problem({{kPlaces, 3}, {4 * kPlaces * kShared, 3}}, {}, 1);
  Graph::Numbers variables;
  for (int pair = 0; pair < 4 * kPlaces; ++pair) {
    const int other = problem.random.below(kPlaces);
    for (int point = pair * kShared; point < (pair + 1) * kShared; ++point) {
      variables.insert(variables.end(), {pair % kPlaces, point, other, point});
    }
  }
  problem.draw(2, {0, 1}, variables);
  for (auto& factor : problem.factor_sets[0].factors) factor.a.leftCols(3) = -factor.a.rightCols(3);
  const alidade_summary summary = problem.make_graph(context).solve();
  check_choice(summary, "explicit_schur");
  check_noise_is_left(summary, 4 * kPlaces * kShared - 3 * kPlaces + 3);
}

TEST_CASE("The automatic choice eliminates landmarks beside factors from pose to pose") {
  Context context = make_context();
  const int poses = GENERATE(8, 400);
  Tour tour(context, false, poses, 3);
  tour.link(0, poses);
  tour.add_landmarks(4 * poses, 4);
  const alidade_summary summary = solve_both_ways(tour.graph);
  CHECK(summary.reduced_size == std::int64_t{6} * poses);
  check_choice(summary, poses == 8 ? "dense_schur" : "sparse_schur");
}

TEST_CASE("Two camera models and a prior are solved in one graph") {
  Context context = make_context();
  Tour tour(context, false, 12, 4);
  tour.add_photos("simple_radial", 200, 4);
  tour.add_photos("pinhole", 200, 4);
  const alidade_factor_set prior = tour.add_prior(0);
  tour.graph.set_information(prior, matrix(std::vector<double>{1e4}, 1));
  const alidade_summary summary = solve_both_ways(tour.graph);
  CHECK(summary.reduced_size == 12 * 6 + 2 * 4);
  check_noise_is_left(summary, 400 * (2 * 4 - 3) - 80 + 7);
  CHECK(tour.graph.chi2(prior)[0] < 1e-2);
}

TEST_CASE("A fixed focal length, and one fixed coordinate of a position, keep their bits") {
  Context context = make_context();
  Tour tour(context, false, 8, 5);
  const alidade_variable_set camera = tour.add_photos("simple_radial", 120, 4) + 1;
  tour.graph.fix(camera, {0}, {1, 0, 0, 0});
  tour.graph.fix(0, {3}, {0, 1, 0, 0, 0, 0});
  const Eigen::VectorXd start = state_of(tour.graph);
  const alidade_summary summary = tour.graph.solve(
      Options().set("linear_solver", GENERATE("auto", "implicit_schur", "sparse_cholesky")));
  CHECK(summary.final_cost < summary.initial_cost / 20);
  const Eigen::VectorXd state = state_of(tour.graph);
  std::set<Eigen::Index> unmoved;
  for (Eigen::Index k = 0; k < state.size(); ++k) {
    if (state[k] == start[k]) unmoved.insert(k);
  }
  CHECK(unmoved == std::set<Eigen::Index>{3 * 7 + 1, state.size() - 4});
}

TEST_CASE("A scene in map coordinates ends at the same cost as one near the origin") {
  Context context = make_context();
  const bool photos = GENERATE(false, true);
  const std::string precision = GENERATE("double", "float");
  const auto final_cost = [&](const Eigen::Vector3d& centre) {
    Tour tour(context, false, 20, 6, centre);
    if (photos) {
      tour.add_photos("simple_radial", 200, 4);
    } else {
      tour.link(0, 20);
      tour.add_landmarks(40, 3);
    }
    const alidade_summary summary = tour.graph.solve(
        Options().set("jacobian_precision", precision).set("derivative_precision", precision));
    CHECK(summary.termination == ALIDADE_CONVERGED);
    return summary.final_cost;
  };
  CAPTURE(photos, precision);
  CHECK(final_cost({500000, 5400000, 300}) == Approx(final_cost({0, 0, 0})).epsilon(1e-5));
}

}  // namespace
}  // namespace alidade::test
