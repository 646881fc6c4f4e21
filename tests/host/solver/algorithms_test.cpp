// Each way to choose steps, with and without bounds.
#include <array>

#include <alidade/client/model.hpp>

#include "tests/support/harness.hpp"
#include "tests/support/mirrored_graph.hpp"
#include "tests/support/tour.hpp"

namespace alidade::test {
namespace {

using Eigen::VectorXd;

struct Algorithm {
  std::string name, damping;

  [[nodiscard]] bool solves_systems() const { return name != "gradient_descent" && name != "adam"; }
  [[nodiscard]] Options options() const {
    Options made;
    made.set("algorithm", name).set("damping", damping);
    if (!solves_systems()) made.set("max_iterations", 3000).set("gradient_tolerance", 1e-4);
    return made;
  }
};

Algorithm any_algorithm(bool first_order_too) {
  const std::vector<Algorithm> all{
      {"levenberg_marquardt", "diagonal"}, {"levenberg_marquardt", "identity"},
      {"gauss_newton", "diagonal"},        {"dogleg", "diagonal"},
      {"gradient_descent", "diagonal"},    {"adam", "diagonal"}};
  return all[GENERATE_COPY(range(0, first_order_too ? 6 : 4))];
}

/// Set 0 is kept, and set 1 eliminated.
MirroredGraph small_graph(Context& context, int seed) {
  AffineGraph problem({{3, 4}, {6, 3}}, {{30, 2, {0, 1}}}, seed);
  for (int again = 0; again < 6; ++again) problem.anchor();
  return {context, problem};
}

alidade_summary check_minimum(MirroredGraph& both, const Options& options) {
  const double least = cost_of(both, minimum_of(both));
  const alidade_summary summary = both.graph.solve(options);
  const VectorXd state = state_of(both.graph);
  CAPTURE(summary.iterations, summary.reason);
  CHECK(summary.termination == ALIDADE_CONVERGED);
  CHECK(summary.final_cost == Approx(least).epsilon(3e-6).margin(1e-12));
  CHECK(summary.final_cost == Approx(cost_of(both, state)).epsilon(1e-10).margin(1e-12));
  const std::vector<bool> used = DenseModel(both, state).used;
  int astray = 0;
  for (int k = 0; const AffineGraph::Coordinate& at : both.coordinates()) {
    const bool moves = used[k] && !at.fixed;
    astray += state[k] == (moves ? std::clamp(state[k], at.lower, at.upper) : at.value) ? 0 : 1;
    ++k;
  }
  CHECK(astray == 0);
  return summary;
}

TEST_CASE("Every algorithm reaches the minimum of a small graph, within bounds or without") {
  Context context = make_context();
  const Algorithm algorithm = any_algorithm(true);
  const bool bounded = GENERATE(false, true);
  for (const int seed : seeds(1)) {
    CAPTURE(algorithm.name, algorithm.damping, bounded, seed);
    MirroredGraph both = small_graph(context, seed);
    both.set_loss(0, "huber", 2);
    both.fix(1, 0.2, false);
    for (int set = 0; bounded && set < 2; ++set) both.bound(set, 0.3);
    CHECK(check_minimum(both, algorithm.options()).reduced_size == 12);
  }
}

TEST_CASE("The algorithms that solve systems reach the minima of random graphs") {
  Context context = make_context();
  const Algorithm algorithm = any_algorithm(false);
  const bool bounded = GENERATE(false, true);
  for (const int seed : seeds(4)) {
    const char* solver =
        std::array{"auto", "implicit_schur", "sparse_cholesky", "explicit_pcg"}.at(seed % 4);
    CAPTURE(algorithm.name, algorithm.damping, bounded, seed, solver);
    AffineGraph problem = AffineGraph::at_random(seed + 4000);
    const auto drawn = static_cast<int>(problem.factor_sets.size());
    problem.anchor();
    MirroredGraph both(context, problem);
    for (int set = 0; bounded && set < std::ssize(both.variable_sets); ++set) both.bound(set, 1);
    both.complicate(drawn);
    check_minimum(both, algorithm.options().set("linear_solver", solver));
  }
}

TEST_CASE("A narrow valley is followed along the sides of a box") {
  Context context = make_context();
  const Algorithm algorithm = any_algorithm(false);
  for (const int seed : seeds(3)) {
    CAPTURE(algorithm.name, algorithm.damping, seed);
    MirroredGraph both = valleys_in_boxes(context, 1, seed);
    check_minimum(both, algorithm.options());
  }
}

TEST_CASE("Damping by the identity adds a share of the largest diagonal entry") {
  Context context = make_context();
  MirroredGraph both = small_graph(context, 1);
  const DenseModel model(both, both.start());
  RowMatrix damped = model.hessian;
  damped.diagonal().array() += 0.05 * model.hessian.diagonal().maxCoeff();
  both.graph.solve(Options()
                       .set("damping", "identity")
                       .set("linear_solver", GENERATE("dense_schur", "sparse_cholesky"))
                       .set("initial_damping", 0.05)
                       .set("max_iterations", 1));
  CHECK(largest_difference(both.start() - state_of(both.graph), solved(damped, model.gradient)) <
        1e-10);
}

TEST_CASE("The first steps of gradient descent and Adam are those of their learning rate") {
  Context context = make_context();
  MirroredGraph both = small_graph(context, 1);
  const bool adam = GENERATE(false, true);
  const VectorXd gradient = DenseModel(both, both.start()).gradient;
  both.graph.solve(Options()
                       .set("algorithm", adam ? "adam" : "gradient_descent")
                       .set("learning_rate", 1e-3)
                       .set("max_iterations", 1));
  CHECK(largest_difference(both.start() - state_of(both.graph),
                           1e-3 * (adam ? VectorXd(gradient.cwiseSign()) : gradient)) < 1e-9);
}

TEST_CASE("A bound on x leads y to follow it, from either side of the box") {
  Context context = make_context();
  const Algorithm algorithm = any_algorithm(true);
  const double x = GENERATE(0, 1);
  CAPTURE(algorithm.name, algorithm.damping, x);
  // (x - 2)^2 + (y - x)^2
  AffineGraph problem({{1, 1}, {1, 1}}, {{1, 2, {0, 1}}}, 1);
  problem.factor_sets[0].factors[0].a << 1, 0, -1, 1;
  problem.factor_sets[0].factors[0].b << 2, 0;
  problem.start_at(Eigen::Vector2d(x, 5));
  Graph graph = problem.make_graph(context);
  const double limits[] = {0, 1};
  graph.set_bounds(0, std::nullopt, matrix(&limits[0], 1, 1), matrix(&limits[1], 1, 1));
  CHECK(graph.solve(algorithm.options()).termination == ALIDADE_CONVERGED);
  CHECK(graph.values(0)[0] == 1);
  CHECK(graph.values(1)[0] == Approx(1).epsilon(algorithm.solves_systems() ? 1e-5 : 1e-3));
}

// At the minimum, the gradient vanishes but where it presses a coordinate against its bound.
TEST_CASE(
    "Poses whose positions are kept in a box meet the conditions of Karush, Kuhn and Tucker") {
  Context context = make_context();
  const Algorithm algorithm = any_algorithm(false);
  CAPTURE(algorithm.name, algorithm.damping);
  constexpr int kPoses = 16;
  Tour tour(context, false, kPoses, 1);
  tour.link(0, kPoses);
  tour.add_prior(2);
  tour.add_landmarks(40, 3);
  constexpr double kFree = INFINITY;
  const VectorXd upper = VectorXd{{7.5, 7.5, 0.2, kFree, kFree, kFree, kFree}};
  const VectorXd lower = -upper;
  tour.graph.set_bounds(0, std::nullopt, matrix(lower.data(), 1, 7), matrix(upper.data(), 1, 7));
  const alidade_summary summary =
      tour.graph.solve(algorithm.options().set("cost_tolerance", 1e-12));
  CHECK(summary.termination == ALIDADE_CONVERGED);

  Model model(tour.graph);
  VectorXd gradient(model.linearize().columns);
  model.gradient(array_of(gradient));
  const std::vector<double> poses = tour.graph.values(0);
  int pressed = 0;
  for (int k = 0; k < 3 * kPoses; ++k) {
    const double position = poses[k / 3 * 7 + k % 3];
    double& slope = gradient[k / 3 * 6 + k % 3];
    CHECK(std::abs(position) <= upper[k % 3]);
    if (std::abs(position) < upper[k % 3] || slope * position > 0) continue;
    slope = 0;
    ++pressed;
  }
  CHECK(pressed >= 4);
  CHECK(gradient.lpNorm<Eigen::Infinity>() < 1e-4);
}

TEST_CASE("The algorithms that solve systems follow Rosenbrock's valley, and close a loop") {
  Context context = make_context();
  const Algorithm algorithm = any_algorithm(false);
  CAPTURE(algorithm.name, algorithm.damping);
  const std::vector<double> start{-1.2, 1};
  Graph valley(context);
  valley.add_variables(matrix(start, 1));
  valley.add_factors("outside.valley", {0, 0}, matrix(Graph::Numbers{0, 1}, 2));
  CHECK(valley.solve(algorithm.options()).termination == ALIDADE_CONVERGED);
  CHECK_THAT(valley.values(0), Catch::Approx(std::vector{1.0, 1.0}).epsilon(1e-9));

  const auto closed = [&](const Options& options) {
    Tour tour(context, false, 40, 2);
    tour.link(0, 40);
    tour.add_landmarks(60, 3);
    const alidade_summary summary = tour.graph.solve(options);
    CHECK(summary.termination == ALIDADE_CONVERGED);
    return summary.final_cost;
  };
  CHECK(closed(algorithm.options()) ==
        Approx(closed(Options().set("cost_tolerance", 1e-12))).epsilon(1e-5));
}

}  // namespace
}  // namespace alidade::test
