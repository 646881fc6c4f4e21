// The calls for those who write their own optimiser.
#include <alidade/client/model.hpp>

#include "tests/support/harness.hpp"
#include "tests/support/mirrored_graph.hpp"
#include "tests/support/tour.hpp"

namespace alidade::test {
namespace {

using Eigen::VectorXd;

/// Through the model's calls, with room for the results.
struct Operators {
  explicit Operators(Graph& graph, const Options& options = {})
      : model(graph),
        info(model.linearize(options)),
        gradient(info.columns),
        diagonal(info.columns) {
    model.gradient(array_of(gradient), array_of(diagonal));
  }
  [[nodiscard]] VectorXd multiply(const VectorXd& columns) const {
    VectorXd rows(info.rows);
    model.multiply(array_of(columns), array_of(rows));
    return rows;
  }
  [[nodiscard]] VectorXd multiply_transposed(const VectorXd& rows) const {
    VectorXd columns(info.columns);
    model.multiply_transposed(array_of(rows), array_of(columns));
    return columns;
  }

  Model model;
  alidade_model_info info;
  VectorXd gradient, diagonal;
};

/// A prior's rows may be any rotation of the reference's.
VectorXd without_priors(const AffineGraph& problem, VectorXd rows) {
  for (int first = 0; const AffineGraph::FactorSet& set : problem.factor_sets) {
    const auto count = static_cast<int>(set.is_gone() ? 0 : set.rows * set.factors.size());
    if (set.sets.empty()) rows.segment(first, count).setZero();
    first += count;
  }
  return rows;
}

void check_model(MirroredGraph& both, int level, const std::string& precision,
                 const std::string& memory) {
  CAPTURE(level, precision, memory);
  const DenseModel expected(both, both.start(), level);
  Options options;
  options.set("level", level).set("jacobian_precision", precision).set("memory", memory);
  const Operators found(both.graph, options);
  const double cost = cost_of(both, both.start(), level);
  CHECK(found.info.cost == Approx(cost).epsilon(1e-10));
  CHECK(both.graph.cost(options) == Approx(cost).epsilon(1e-10));
  REQUIRE(found.info.rows == expected.rows);
  REQUIRE(found.info.columns == expected.gradient.size());

  const double share = precision == "double" ? 1e-10 : (precision == "float" ? 1e-5 : 2e-2);
  const auto agree = [&](const RowMatrix& a, const RowMatrix& b) {
    return largest_difference(a, b) <= share * (1 + b.lpNorm<Eigen::Infinity>());
  };
  const VectorXd columns = both.normal(found.info.columns, 1);
  const VectorXd rows = without_priors(both, both.normal(found.info.rows, 1));
  CHECK(agree(found.gradient, expected.gradient));
  CHECK(agree(found.diagonal, expected.hessian.diagonal()));
  CHECK(agree(without_priors(both, found.multiply(columns)),
              without_priors(both, expected.multiply(columns))));
  CHECK(agree(found.multiply_transposed(rows), expected.multiply_transposed(rows)));
  CHECK(agree(found.multiply_transposed(found.multiply(columns)),
              expected.hessian.lazyProduct(columns)));
  CHECK(
      agree(assembled(both.graph, [&](const auto& wanted) { found.model.hessian_blocks(wanted); }),
            expected.hessian));
}

TEST_CASE("The model of a random graph is the reference's") {
  Context context = make_context();
  for (const int seed : seeds(12)) {
    CAPTURE(seed);
    MirroredGraph both(context, AffineGraph::at_random(seed));
    both.complicate(static_cast<int>(both.factor_sets.size()));
    if (both.factor_sets[0].left() > 0) both.set_loss(0, "cauchy", 2);
    check_model(both, seed % 3, "double", seed % 2 == 0 ? "normal" : "low");
    if (seed % 2 == 0) check_model(both, 2, seed % 4 == 0 ? "float" : "bfloat16", "normal");
  }
}

TEST_CASE("The model of a graph of several tiles is the reference's") {
  Context context = make_context();
  MirroredGraph both(context,
                     AffineGraph({{30, 3}, {4, 9}, {8, 3}},
                                 {{1400, 2, {1, 0}}, {1700, 3, {2, 2}}, {600, 2, {1, 0}}}, 2));
  both.complicate(3);
  check_model(both, 1, "double", "low");
  check_model(both, 1, "bfloat16", "normal");
}

TEST_CASE("A model stays where it was made while the state is stepped, written and restored") {
  Context context = make_context();
  MirroredGraph both(context, AffineGraph({{3, 2}, {8, 3}}, {{40, 2, {0, 1}}}, 3));
  both.set_loss(0, "cauchy", 1);
  both.fix(1, 0.3, false);
  both.bound(0, 1);
  Operators found(both.graph, Options().set("memory", GENERATE("normal", "low")));
  found.model.back_up();

  const VectorXd step = both.normal(30, 1);
  VectorXd stepped = both.start();
  for (int k = 0; const AffineGraph::Coordinate& at : both.coordinates()) {
    if (!at.fixed) stepped[k] = std::clamp(at.value + step[k], at.lower, at.upper);
    ++k;
  }
  found.model.apply_step(array_of(step));
  CHECK(largest_difference(state_of(both.graph), stepped) == 0);
  CHECK(both.graph.cost() == Approx(cost_of(both, stepped)).epsilon(1e-12));

  write_state(both.graph, step);
  const DenseModel expected(both, both.start());
  const VectorXd rows = both.normal(80, 1);
  CHECK(largest_difference(found.multiply_transposed(rows), expected.multiply_transposed(rows)) <
        1e-12);
  for (int again = 0; again < 2; ++again) {
    found.model.restore();
    CHECK(largest_difference(state_of(both.graph), both.start()) == 0);
    both.graph.solve(Options().set("max_iterations", 2));
  }
  check_failure([&] { std::ignore = found.multiply(step); }, ALIDADE_INVALID_ARGUMENT,
                {"alidade_graph_linearize"});
  both.append(0, 1);
  check_failure([&] { found.model.restore(); }, ALIDADE_INVALID_ARGUMENT, {"no backup"});
}

/// Conjugate gradients on J'PJ + damping diag(J'PJ).
VectorXd damped_step(const Operators& at, double damping) {
  const VectorXd scale = (at.diagonal.array() > 0).select(at.diagonal.cwiseInverse(), 0);
  VectorXd step = VectorXd::Zero(at.info.columns);
  VectorXd left = -at.gradient;
  VectorXd direction = scale.cwiseProduct(left);
  const double first = left.dot(direction);
  for (double size = first; size > 1e-4 * first;) {
    const VectorXd image = at.multiply_transposed(at.multiply(direction)) +
                           damping * at.diagonal.cwiseProduct(direction);
    const double length = size / direction.dot(image);
    step += length * direction;
    left -= length * image;
    const double before = std::exchange(size, left.dot(scale.cwiseProduct(left)));
    direction = scale.cwiseProduct(left) + size / before * direction;
  }
  return step;
}

TEST_CASE("An optimiser written on the model alone solves poses in space") {
  Context context = make_context();
  Tour tour(context, false, 6, 1);
  tour.graph.set_loss(tour.link(0, 6), "huber", {0.05});
  tour.link(0, 6, 2);
  tour.graph.fix(0, {0});
  const VectorXd start = state_of(tour.graph);

  double damping = 1e-3;
  for (int iteration = 0; iteration < 7; ++iteration) {
    Operators at(tour.graph);
    at.model.back_up();
    at.model.apply_step(array_of(damped_step(at, damping)));
    const bool better = tour.graph.cost() < at.info.cost;
    if (!better) at.model.restore();
    damping *= better ? 0.1 : 10;
  }
  const double reached = tour.graph.cost();
  const VectorXd state = state_of(tour.graph);
  CHECK((state.head(7) == start.head(7)));
  CHECK(state.tail(4).norm() == Approx(1).epsilon(1e-14));
  write_state(tour.graph, start);
  const alidade_summary summary = tour.graph.solve();
  CHECK(summary.final_cost < summary.initial_cost / 20);
  CHECK(reached == Approx(summary.final_cost).epsilon(1e-5));
}

// The prior's Jacobian has to follow its poses as they turn away from where it was made.
TEST_CASE("On manifolds the gradient is the cost's slope along a step, with a prior too") {
  Context context = make_context();
  Tour tour(context, GENERATE(true, false), 8, 2);
  tour.link(0, 8);
  tour.add_prior(0);
  tour.graph.marginalise({{0, {0}}, {tour.add_landmarks(8, 3), {0, 7}}});
  AffineGraph source({}, {}, 1);
  Model model(tour.graph);
  const std::int64_t columns = model.linearize().columns;
  model.apply_step(array_of(VectorXd(0.3 * source.normal(columns, 1))));
  model.back_up();

  const VectorXd direction = source.normal(columns, 1);
  const auto cost_at = [&](double length) {
    model.apply_step(array_of(VectorXd(length * direction)));
    const double cost = tour.graph.cost();
    model.restore();
    return cost;
  };
  CHECK(Operators(tour.graph).gradient.dot(direction) ==
        Approx((cost_at(1e-6) - cost_at(-1e-6)) / 2e-6).epsilon(1e-7));
}

}  // namespace
}  // namespace alidade::test
