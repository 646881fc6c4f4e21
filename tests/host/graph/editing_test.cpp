// Changing a graph between solves.
#include <algorithm>

#include "tests/support/harness.hpp"
#include "tests/support/mirrored_graph.hpp"

namespace alidade::test {
namespace {

using Eigen::VectorXd;

void check_factors(const MirroredGraph& both, alidade_factor_set id) {
  CAPTURE(id);
  const AffineGraph::FactorSet& set = both.factor_sets[id];
  if (set.is_gone()) {
    check_failure([&] { std::ignore = both.graph.factors(id); }, ALIDADE_NOT_FOUND,
                  {"last factor"});
    return;
  }
  const alidade_factor_set_info info = both.graph.factors(id);
  REQUIRE(info.count == std::ssize(set.factors));
  REQUIRE(info.residual_size == set.rows);
  CHECK(info.removed_count == set.removed_count());
  CHECK((info.type == std::string("prior")) == set.sets.empty());
  if (set.sets.empty()) return;

  const VectorXd state = both.start();
  RowMatrix expected = RowMatrix::Constant(info.count, set.rows + 1, NAN);
  for (int i = 0; i < info.count; ++i) {
    if (set.factors[i].removed) continue;
    const VectorXd residual = residual_of(both, set.factors[i], state);
    expected.row(i) << residual.transpose(),
        residual.dot(set.factors[i].information.lazyProduct(residual));
  }
  RowMatrix found(info.count, set.rows + 1);
  alidade_array residuals = array_of(found);
  alidade_array chi2 = residuals;
  residuals.shape[1] = set.rows;
  chi2.shape[1] = 1;
  chi2.data = &found(0, set.rows);
  both.graph.read_residuals(id, residuals, chi2);
  CHECK(largest_difference(found, expected) < 1e-9);
}

// A solve sorts the factors and keeps its plan, so the changes have both to get past.
TEST_CASE("After any changes and solves, a graph holds what its reference does") {
  Context context = make_context();
  for (const int seed : seeds(4)) {
    MirroredGraph both(context, AffineGraph::at_random(seed + 5000));
    for (int round = 0; round < 10; ++round) {
      CAPTURE(seed, round);
      for (int change = both.random.below(5); change >= 0; --change) both.change_at_random();
      REQUIRE(largest_difference(state_of(both.graph), both.start()) == 0);
      for (int id = round % 3; id < std::ssize(both.factor_sets); id += 3) check_factors(both, id);

      const int level = round % 3;
      const alidade_summary summary = both.graph.solve(
          Options()
              .set("linear_solver", round % 5 < 4 ? "dense_schur" : "sparse_cholesky")
              .set("level", level)
              .set("initial_damping", 1)
              .set("max_iterations", 1));
      REQUIRE(summary.initial_cost ==
              Approx(cost_of(both, both.start(), level)).epsilon(1e-7).margin(1e-12));
      REQUIRE(largest_difference(state_of(both.graph) - both.start(),
                                 DenseModel(both, both.start(), level).step(1)) < 1e-5);
      both.start_at(state_of(both.graph));
    }
  }
}

TEST_CASE("Outliers are found by their chi2, switched off, and can be switched on again") {
  Context context = make_context();
  AffineGraph problem({{4, 6}, {10, 3}}, {{500, 2, {0, 1}}, {500, 2, {0, 1}}}, 1);
  Graph::Numbers expected(500);
  for (int i = 7; i < 500; i += 50) {
    problem.factor_sets[1].factors[i].b.array() += 40;
    expected[i] = ALIDADE_OFF;
  }
  MirroredGraph both(context, problem);
  both.set_loss(1, "huber", 2);
  both.graph.solve();
  Graph::Numbers levels;
  for (const double chi2 : both.graph.chi2(1)) levels.push_back(chi2 > 100 ? ALIDADE_OFF : 0);
  CHECK(levels == expected);

  both.set_loss(1, "", 1);
  for (const Graph::Numbers& chosen : {levels, Graph::Numbers{0}}) {
    both.set_levels(1, chosen);
    CHECK(both.graph.solve().final_cost == Approx(cost_of(both, minimum_of(both))).epsilon(1e-6));
    CHECK(both.graph.chi2(1)[7] > 100);
  }
}

TEST_CASE("A factor that is not in use does no harm, even without a value") {
  Context context = make_context();
  AffineGraph problem({{3, 6}, {8, 3}}, {{200, 2, {0, 1}}}, 2);
  problem.factor_sets[0].factors[1].a.setConstant(NAN);
  MirroredGraph both(context, problem);
  both.set_loss(0, "huber", 3);
  CHECK(std::isnan(both.graph.cost()));
  check_failure([&] { both.graph.solve(); }, ALIDADE_NOT_FINITE, {"factor 1 of set 0"});
  const AffineGraph::Variable point = problem.factor_sets[0].factors[1].variables[1];
  check_failure([&] { both.graph.marginalise({{1, {point.number}}}); }, ALIDADE_NOT_FINITE,
                {"factor 1 of set 0"});
  check_failure([&] { both.graph.covariance({}); }, ALIDADE_NOT_FINITE, {"factor 1 of set 0"});

  both.set_levels(0, {0, ALIDADE_OFF, 0, 0});
  CHECK(std::isnan(both.graph.chi2(0)[1]));
  CHECK(both.graph.covariance({}).rank_defect == 0);
  both.marginalise({point});
  CHECK(both.graph.solve().final_cost == Approx(cost_of(both, minimum_of(both))).epsilon(3e-6));
}

TEST_CASE("A graph can be emptied and filled again") {
  Context context = make_context();
  MirroredGraph both(context, AffineGraph({{0, 3}, {4, 2}}, {{0, 2, {0, 1}}}, 3));
  for (int round = 0; round < 2; ++round) {
    CHECK(both.graph.solve().final_cost == 0);
    CHECK(both.graph.covariance({}).unknowns == 0);
    both.append(0, 5);
    both.draw({80, 2, {0, 1}});
    both.add_drawn();
    CHECK(both.graph.solve().final_cost == Approx(cost_of(both, minimum_of(both))).epsilon(1e-6));
    both.fix(0, 1, true);
    call(alidade_graph_remove_variables, both.graph.get(), 0, nullptr);
    both.variable_sets[0].removed = {0, 1, 2, 3, 4};
    both.factor_sets.back().factors.clear();
    CHECK(both.graph.variables(0).removed_count == 5);
    CHECK(both.graph.factors(0).count == 0);
  }
}

TEST_CASE("A call that fails names its cause and changes nothing") {
  Context context = make_context();
  MirroredGraph both(context, AffineGraph({{4, 2}, {6, 3}}, {{60, 2, {0, 1}}, {9, 2, {0, 0}}}, 4));
  both.set_information(0, MirroredGraph::Form::kSquare, MirroredGraph::Definiteness::kPositive,
                       false);
  both.set_loss(0, "huber", 2);
  both.remove_variables(1, {5});
  both.marginalise({{0, 3}});
  Graph& graph = both.graph;
  graph.add_variables(matrix(std::vector<double>{0, 0, 0, 0, 0, 0, 1}, 7), "se3");
  call(alidade_graph_back_up, graph.get());
  const VectorXd start = state_of(graph);

  const auto refused = [&](const std::function<void()>& call, const std::string& words,
                           alidade_status status = ALIDADE_INVALID_ARGUMENT) {
    check_failure(call, status, {words});
  };
  const auto row = [](const auto& values) { return matrix(values, std::ssize(values)); };
  const std::vector<double> two{1, 2};
  const std::vector<double> seven(7, 1);
  const std::vector<double> ten(10);
  const Graph::Numbers pair{0, 5};
  refused([&] { graph.append_variables(1, row(two)); }, "must be 1 x 3");
  refused([&] { graph.append_variables(3, row(two)); }, "3 variable sets");
  refused([&] { graph.add_variables(row(two), "se3"); }, "a value of se3 has 7");
  refused([&] { graph.add_variables(row(two), "se4"); }, "se4", ALIDADE_NOT_FOUND);
  refused([&] { graph.write_variables(0, row(two)); }, "must be 4 x 2");
  refused([&] { graph.fix(1, {0, 5}); }, "5, a variable that was removed");
  refused([&] { graph.fix(1, {0}, {1, 1}); }, "must be 1 x 3");
  refused([&] { graph.set_bounds(0, std::nullopt, row(two), row(std::vector<double>{2, 1})); },
          "no room for coordinate 1");
  refused(
      [&] { graph.set_bounds(0, std::nullopt, row(std::vector<double>{2, NAN}), std::nullopt); },
      "no room");
  refused([&] { graph.set_bounds(2, std::nullopt, std::nullopt, row(seven)); },
          "coordinate 3 of se3");
  refused([&] { graph.remove_variables(1, {0, 6}); }, "index 6 in row 1");
  refused([&] { graph.marginalise({{0, {0}}, {1, {5}}}); }, "was removed");
  refused(
      [&] {
        graph.add_factors("dynamic.affine", {0, 1}, row(pair), {{"a", row(ten)}, {"b", row(two)}},
                          2);
      },
      "was removed");
  refused([&] { graph.write_constants(0, {{"b", row(two)}, {"a", row(two)}}); }, "'a'");
  refused([&] { graph.write_constants(0, {{"c", row(two)}}); }, "no field 'c'");
  refused([&] { graph.set_information(0, row(seven)); }, "4, 3, 2 or 1");
  refused([&] { graph.set_information(0, matrix(two, 1)); }, "must be 60 x 1");
  refused([&] { graph.set_information(0, row(std::vector<double>{1, INFINITY})); }, "not finite");
  refused([&] { graph.set_information(0, row(std::vector<double>{2, 1, 0, 2})); }, "symmetric");
  refused([&] { graph.set_loss(0, "cauchy", two); }, "takes 1");
  refused([&] { graph.set_loss(0, "couchy", {1}); }, "couchy", ALIDADE_NOT_FOUND);
  refused([&] { graph.set_loss(2, "cauchy", {1}); }, "is a prior");
  refused([&] { graph.set_levels(0, matrix(pair, 1)); }, "must be 60 x 1");
  refused([&] { graph.set_levels(3, matrix(pair, 1)); }, "no factor set 3", ALIDADE_NOT_FOUND);
  refused([&] { graph.remove_factors(1, matrix(Graph::Numbers{0, 9}, 1)); }, "index 9");
  refused([&] { graph.remove_factors(3); }, "no factor set 3", ALIDADE_NOT_FOUND);
  refused(
      [&] { graph.solve(Options().set("memory", "low").set("jacobian_precision", "bfloat16")); },
      "bfloat16");
  VectorXd step = VectorXd::Ones(32);
  step[30] = NAN;
  const alidade_array steps = array_of(step);
  refused([&] { call(alidade_graph_apply_step, graph.get(), &steps); }, "entry 30");

  CHECK((state_of(graph) == start));
  for (const int id : {0, 1, 2}) check_factors(both, id);
  CHECK(graph.solve().final_cost == Approx(cost_of(both, minimum_of(both))).epsilon(3e-6));
  call(alidade_graph_restore, graph.get());
  CHECK((state_of(graph) == start));
}

}  // namespace
}  // namespace alidade::test
