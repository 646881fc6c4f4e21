#include "tests/support/factor_check.hpp"

#include <algorithm>
#include <cmath>

namespace alidade::test {
namespace {

/// J times a fixed vector.
Values jacobian_product(Graph& graph, const char* stored, const char* computed) {
  Model model(graph);
  const alidade_model_info info = model.linearize(
      Options().set("jacobian_precision", stored).set("derivative_precision", computed));
  scenes::Random random(1);
  Values rows(info.rows);
  model.multiply(matrix(random_values(random, static_cast<int>(info.columns)), 1), matrix(rows, 1));
  return rows;
}

double largest(const Values& values) {
  return std::abs(*std::ranges::max_element(values, {}, [](double x) { return std::abs(x); }));
}

}  // namespace

Values random_values(scenes::Random& random, int count, double deviation) {
  Values values(count);
  for (double& value : values) value = deviation * random.normal();
  return values;
}

Values random_rotation(scenes::Random& random, double angle) {
  Values q = random_values(random, 3);
  const double scale = std::sin(angle / 2) / std::hypot(q[0], q[1], q[2]);
  for (double& coordinate : q) coordinate *= scale;
  return joined(q, {angle == std::numbers::pi ? 0 : std::cos(angle / 2)});
}

Values random_pose(scenes::Random& random, double angle) {
  const Values position = random_values(random, 3, 3);
  return joined(position, random_rotation(random, angle));
}

Values joined(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Values residuals_of(const Graph& graph, alidade_factor_set set) {
  const alidade_factor_set_info info = graph.factors(set);
  Values residuals(static_cast<std::size_t>(info.count) * info.residual_size);
  graph.read_residuals(set, matrix(residuals, info.residual_size), std::nullopt);
  return residuals;
}

void check_factor(Context& context, const std::string& type, const std::vector<Values>& values,
                  const std::vector<FieldValue>& fields, const Values& expected) {
  CAPTURE(type);
  const bool open = factor_shape(context, type).residual_size == ALIDADE_DYNAMIC;
  Graph graph =
      single_factor(context, type, values, fields, open ? static_cast<int>(expected.size()) : 0);
  check_near(residuals_of(graph), expected, 1e-11 * (1 + largest(expected)));

  const alidade_derivative_report report = graph.check_derivatives(0);
  CAPTURE(report.slot, report.row, report.column, report.given, report.numeric);
  CHECK(report.error < 1e-6);

  // Linearising computes the residuals again, by other code.
  CHECK(Model(graph).linearize().cost == Approx(graph.cost()).epsilon(1e-11).margin(1e-20));
  const Values exact = jacobian_product(graph, "double", "double");
  for (const char* computed : {"double", "float"}) {
    check_near(jacobian_product(graph, "float", computed), exact, 1e-5 * (1 + largest(exact)));
  }
}

}  // namespace alidade::test
