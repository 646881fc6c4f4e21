// What a third party can do with the SDK, shown by the test plugins "custom" and "dynamic".
#include <cmath>

#include "tests/support/factor_check.hpp"

namespace alidade::test {
namespace {

struct ThirdParty {
  ThirdParty() {
    context.load_plugin(test_plugin("custom"));
    context.load_plugin(test_plugin("dynamic"));
  }

  Context context = make_context();
};

TEST_CASE_METHOD(ThirdParty, "A third party's manifold is solved on its own steps") {
  const std::vector<FieldValue> gauge{{"height", 3.0}, {"area", 1e-4 * std::numbers::pi}};
  check_factor(context, "custom.gauge", {{5, 2}}, gauge, {2, (4 - 1e-4) * std::numbers::pi});

  Graph graph = single_factor(context, "custom.gauge", {{5, 2}}, gauge);
  Model(graph).apply_step(matrix(Values{1, -1}, 1));
  check_near(graph.values(0), {6, 2 / std::numbers::e}, 1e-15);
  graph.solve();
  check_near(graph.values(0), {3, 0.01}, 1e-9);
}

TEST_CASE_METHOD(ThirdParty, "A third party's tables declare its tags, sizes and identity") {
  const alidade_factor_shape& gauge = factor_shape(context, "custom.gauge");
  CHECK(gauge.g2o_tag == std::string("EDGE_GAUGE"));
  CHECK(gauge.slots[0].variable_type == std::string("custom.cylinder"));
  CHECK(gauge.slots[0].tangent_size == 2);
  CHECK(factor_shape(context, "custom.upright").slots[0].tangent_size == 0);
  CHECK(factor_shape(context, "custom.upright").g2o_tag == nullptr);

  const std::vector<alidade_component_info> components = context.components(1);
  REQUIRE(components[1].loss_shape != nullptr);
  CHECK(components[1].loss_shape->parameter_count == 2);
  const alidade_variable_shape* cylinder = components[2].variable_shape;
  REQUIRE(cylinder != nullptr);
  CHECK(cylinder->g2o_tag == std::string("VERTEX_CYLINDER"));
  CHECK(cylinder->additive_size == 1);
  CHECK(Values(cylinder->identity, cylinder->identity + 2) == Values{0, 1});
}

TEST_CASE_METHOD(ThirdParty, "A third party's loss takes its parameters in order") {
  Graph graph = single_factor(context, "vector.prior", {{3}}, {{"measurement", 0.0}}, 1);
  graph.set_loss(0, "custom.welsch", {2, 5});
  CHECK(graph.cost() == Approx(5 * 4 * (1 - std::exp(-9.0 / 4)) / 2).epsilon(1e-14));
}

TEST_CASE_METHOD(ThirdParty, "A functor on a pose needs no more than its residual") {
  struct Range {
    using Shape = void;
    double metres;
  };
  scenes::Random random(1);
  for (const double angle : kAngles) {
    const Values pose = joined({1, 2, 3}, random_rotation(random, angle));
    check_factor(context, "custom.range", {pose, {4, 6, 3}}, {{"constants", Range{2}}}, {3});
  }
}

TEST_CASE_METHOD(ThirdParty, "One line tells a right ambient Jacobian from a wrong one") {
  const Values tilted{0.6, 0, 0, 0.8};
  CHECK(check_derivatives(context, "custom.upright", {tilted}, {{"slope_factor", 1.0}}).error <
        1e-6);
  CHECK(check_derivatives(context, "custom.upright", {tilted}, {{"slope_factor", 1.01}}).error >
        1e-3);
  check_failure([&] { check_derivatives(context, "custom.upright", {}); }, ALIDADE_INVALID_ARGUMENT,
                {"takes 1 variables, not 0"});
  check_failure([&] { check_derivatives(context, "custom.absent", {}); }, ALIDADE_NOT_FOUND,
                {"custom.absent"});
}

TEST_CASE_METHOD(ThirdParty, "A functor can be written with Eigen") {
  check_factor(context, "custom.heading", {{0, 0, std::sin(0.5), std::cos(0.5)}}, {},
               {std::cos(1), std::sin(1), 0});
}

TEST_CASE_METHOD(ThirdParty, "Factors take eight variables of mixed types, and sixteen") {
  // Two half turns, about z and about x, take (1, 2, 3) to (-1, 2, -3).
  check_factor(context, "custom.eight",
               {{1, 8},
                {0.5},
                {3, 4},
                {0.6, 0, -0.8},
                {5, 0, 0, 0, 0, 1, 0},
                {0, 0, 0, 1, 0, 0, 0},
                {1, 2, 3, 0, 0, 0, 1},
                {2, 0, 0, 0, 0, 0, 0, 0, 7}},
               {}, {2 * std::sin(0.5) + 12 - 0.125, (0.6 * (5 - 1) + 0.8 * 3) * 7});
  std::vector<Values> ratios;
  for (int k = 1; k <= ALIDADE_MAX_SLOTS; ++k) ratios.push_back({(k + 1.0) / k});
  check_factor(context, "custom.product", ratios, {}, {17});
}

TEST_CASE_METHOD(ThirdParty, "Each set of factors has its own shared constants") {
  check_factor(context, "custom.calibrated", {{2}},
               {{"reading", 1.0}, {"gain", 0.5}, {"coefficients", {1, 0, 3}}}, {2.5});

  Graph graph(context);
  graph.add_variables(matrix(Values{2, 3}, 1));
  const auto add = [&](double gain, const Values& coefficients) {
    return graph.add_factors("custom.calibrated", {0}, matrix(std::vector<std::int32_t>{1, 0}, 1),
                             {{"reading", matrix(Values{10, 20}, 1)},
                              {"gain", matrix(&gain, 1, 1)},
                              {"coefficients", matrix(coefficients, std::ssize(coefficients))}});
  };
  const alidade_factor_set sets[] = {add(1, {1, 0}), add(2, {-1, 5}), add(1, {1, 0, 0, 0})};
  CHECK(residuals_of(graph, sets[0]) == Values{-7, -18});
  CHECK(residuals_of(graph, sets[1]) == Values{-6, -14});
  CHECK(residuals_of(graph, sets[2]) == Values{17, -12});
}

TEST_CASE_METHOD(ThirdParty, "A functor's slots, sizes and residuals can be set at run time") {
  scenes::Random random(2);
  for (const int slots : {1, 3, int{ALIDADE_MAX_SLOTS}}) {
    for (const int rows : {1, 7, 40}) {
      CAPTURE(slots, rows);
      std::vector<Values> values;
      Values all;
      for (int slot = 0; slot < slots; ++slot) {
        all = joined(all, values.emplace_back(random_values(random, 1 + random.below(13))));
      }
      const Values a = random_values(random, rows * static_cast<int>(all.size()));
      const Values b = random_values(random, rows);
      Values expected(rows);
      for (std::size_t k = 0; k < a.size(); ++k)
        expected[k / all.size()] += a[k] * all[k % all.size()];
      for (int row = 0; row < rows; ++row) expected[row] -= b[row];
      check_factor(context, "dynamic.affine", values, {{"a", a}, {"b", b}}, expected);
    }
  }
  check_failure(
      [&] {
        single_factor(context, "dynamic.affine", {{1, 2}}, {{"a", 1.0}, {"b", 1.0}}, 1).solve();
      },
      ALIDADE_PLUGIN_ERROR, {"'a' is 1, but must be 2"});
}

TEST_CASE_METHOD(ThirdParty, "A functor of run-time size takes manifolds, and can have no value") {
  check_factor(context, "custom.heights", {{0.6, 0, 0.8}, {0, 0.8, 0.6}}, {},
               {std::log(0.8), std::log(0.6)});
  CHECK(
      std::isnan(single_factor(context, "custom.heights", {{0, 0, 1}, {0, 0, -1}}, {}, 2).cost()));
}

}  // namespace
}  // namespace alidade::test
