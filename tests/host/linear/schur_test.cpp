// The linear solvers against a dense reference, on graphs of every kind of structure.
#include "tests/support/dense_model.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

struct Layout {
  const char* name;
  std::vector<AffineGraph::Variables> variables;
  std::vector<AffineGraph::Factors> factors;
  int reduced_size;
};

const std::vector<Layout>& layouts() {
  static const std::vector<Layout> all{
      {"cameras and points", {{6, 9}, {60, 3}}, {{700, 2, {0, 1}}}, 54},
      {"poses and points", {{80, 3}, {7, 6}}, {{600, 2, {1, 0}}}, 42},
      {"one row, one eliminated coordinate", {{4, 5}, {50, 1}}, {{500, 1, {0, 1}}}, 20},
      {"sizes off the ladder", {{5, 7}, {40, 4}}, {{400, 3, {0, 1}}}, 35},
      {"more rows than a tile", {{30, 6}, {4, 11}}, {{200, 5, {0, 1}}}, 44},
      {"a shared calibration", {{60, 3}, {6, 6}, {1, 2}}, {{600, 2, {0, 1, 2}}}, 38},
      {"two camera models and priors",
       {{4, 9}, {5, 6}, {70, 3}, {2, 6}, {1, 9}},
       {{150, 2, {0, 2}},
        {500, 2, {1, 2}},
        {20, 3, {2}},
        {0, 2, {4, 2}},
        {90, 2, {3, 2}},
        {30, 2, {1, 2}}},
       78},
      {"two eliminated sets and an unused one",
       {{5, 7}, {30, 4}, {4, 9}, {9, 2}, {40, 3}},
       {{300, 3, {0, 1}}, {400, 2, {2, 4}}, {60, 1, {0}}},
       71},
      {"a pose graph", {{50, 3}}, {{400, 3, {0, 0}}, {5, 3, {0}}}, 150},
      {"nothing kept", {{40, 3}}, {{150, 3, {0}}}, 0},
      {"tracks of thousands", {{3, 9}, {40, 3}}, {{9000, 2, {0, 1}}}, 27},
  };
  return all;
}

TEST_CASE("A dense Schur step is the damped Gauss-Newton step") {
  Context context = make_context();
  for (const Layout& layout : layouts()) {
    for (const std::string precision : {"double", "float"}) {
      CAPTURE(layout.name, precision);
      const AffineGraph problem(layout.variables, layout.factors, 1);
      Graph graph = problem.make_graph(context);
      const alidade_summary summary = graph.solve(Options()
                                                      .set("linear_solver", "dense_schur")
                                                      .set("jacobian_precision", precision)
                                                      .set("initial_damping", 3e-3)
                                                      .set("max_iterations", 1));
      CHECK(summary.reduced_size == layout.reduced_size);
      CHECK(summary.initial_cost == Approx(cost_of(problem, problem.start())).epsilon(1e-12));
      CHECK(largest_difference(state_of(graph) - problem.start(),
                               DenseModel(problem, problem.start()).step(3e-3)) <
            (precision == "double" ? 1e-10 : 1e-4));
    }
  }
}

// The prediction assumes that the step is a Galerkin solution, so a wrong product breaks it.
TEST_CASE("On affine factors every solver gains what it predicts and reaches the minimum") {
  Context context = make_context();
  const std::uint64_t seed = GENERATE(2, 3);
  for (const Layout& layout : layouts()) {
    const AffineGraph problem(layout.variables, layout.factors, seed);
    const double minimum = cost_of(problem, minimum_of(problem));
    for (const std::string solver : {"implicit_schur", "dense_schur", "auto"}) {
      for (const std::string precision : {"double", "float"}) {
        CAPTURE(layout.name, seed, solver, precision);
        Graph graph = problem.make_graph(context);
        const alidade_summary summary =
            graph.solve(Options().set("linear_solver", solver).set("jacobian_precision", precision),
                        [&](const alidade_progress& now) {
                          if (now.iteration == 1) CHECK(now.quality == Approx(1).epsilon(1e-5));
                          return true;
                        });
        CHECK(summary.termination == ALIDADE_CONVERGED);
        CHECK(summary.final_cost == Approx(minimum).epsilon(1e-6));
        CHECK(summary.final_cost == Approx(cost_of(problem, state_of(graph))).epsilon(1e-12));
      }
    }
  }
}

TEST_CASE("The preconditioner is exact where the reduced matrix is one block") {
  Context context = make_context();
  const auto [rows, kept, eliminated] =
      GENERATE(table<int, int, int>({{2, 9, 3}, {2, 6, 3}, {3, 7, 4}}));
  // With so many eliminated variables, hardly any has two factors.
  AffineGraph problem({{1, kept}, {100000, eliminated}}, {{12, rows, {0, 1}}}, 4);
  Eigen::VectorXd states[2];
  for (const bool dense : {false, true}) {
    Graph graph = problem.make_graph(context);
    graph.solve(Options()
                    .set("linear_solver", dense ? "dense_schur" : "implicit_schur")
                    .set("max_linear_iterations", 1)
                    .set("initial_damping", 0.1)
                    .set("max_iterations", 1));
    states[dense ? 1 : 0] = state_of(graph);
  }
  CHECK(largest_difference(states[0], problem.start()) > 0.01);
  CHECK(largest_difference(states[0], states[1]) < 1e-10);
}

TEST_CASE("Unknowns in units many decades apart are solved as well as any") {
  Context context = make_context();
  const std::string precision = GENERATE("float", "double");
  const Layout& layout = layouts().front();
  AffineGraph problem(layout.variables, layout.factors, 5);
  const double minimum = cost_of(problem, minimum_of(problem));
  const int decades = GENERATE(6, 13);
  problem.vary_units(decades);
  const alidade_summary summary = problem.make_graph(context).solve(
      Options().set("linear_solver", "implicit_schur").set("jacobian_precision", precision));
  CHECK(summary.final_cost == Approx(minimum).epsilon(1e-6));
  CHECK(summary.iterations <= 3 * decades);
}

TEST_CASE("Kept sets too large for on-chip memory are solved beside small ones") {
  Context context = make_context();
  const std::string precision = GENERATE("float", "double");
  const bool shared_calibration = GENERATE(false, true);
  const AffineGraph problem({{7000, 3}, {3300, 6}, {1, 2}},
                            {shared_calibration ? AffineGraph::Factors{60000, 2, {0, 1, 2}}
                                                : AffineGraph::Factors{60000, 2, {1, 0}}},
                            6);
  Graph graph = problem.make_graph(context);
  const alidade_summary summary =
      graph.solve(Options().set("jacobian_precision", precision).set("max_iterations", 2),
                  [](const alidade_progress& now) {
                    if (now.iteration > 0) CHECK(now.quality == Approx(1).epsilon(1e-4));
                    return true;
                  });
  CHECK(summary.reduced_size == (shared_calibration ? 19802 : 19800));
  CHECK(summary.final_cost == Approx(cost_of(problem, state_of(graph))).epsilon(1e-12));
}

TEST_CASE("The dense solver refuses a system past its limit, which the automatic choice solves") {
  Context context = make_context();
  Graph graph = AffineGraph({{11000, 3}}, {{100, 3, {0, 0}}}, 7).make_graph(context);
  check_failure([&] { graph.solve(Options().set("linear_solver", "dense_schur")); },
                ALIDADE_INVALID_ARGUMENT, {"32768", "33000"});
  const alidade_summary summary = graph.solve();
  CHECK(std::string(summary.linear_solver) == "sparse_cholesky");
  CHECK(summary.final_cost < 0.1 * summary.initial_cost);
}

}  // namespace
}  // namespace alidade::test
