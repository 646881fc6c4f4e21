// Problems on which small steps do not mean convergence, or convergence does not bring small steps.
#include <cmath>

#include <Eigen/QR>

#include "tests/scenes/random.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

TEST_CASE("Rosenbrock's valley is followed to its end") {
  Context context = make_context();
  const std::vector<double> start{-1.2, 1};
  const std::vector<std::int32_t> indices{0, 1};
  Graph graph(context);
  graph.add_variables(matrix(start, 1));
  graph.add_factors("outside.valley", {0, 0}, matrix(indices, 2));
  const alidade_summary summary = graph.solve();
  CHECK(summary.initial_cost == Approx(12.1));
  CHECK(summary.termination == ALIDADE_CONVERGED);
  CHECK_THAT(read(graph, 0, 2), Catch::Approx(std::vector{1.0, 1.0}).epsilon(1e-12));
}

TEST_CASE("Powell's function converges, though its cost and its state both vanish") {
  Context context = make_context();
  Graph graph(context);
  graph.add_variables(matrix(std::vector{3.0, -1.0, 0.0, 1.0}, 4));
  graph.add_factors("outside.singular", {0}, matrix(std::vector{0}, 1));
  CHECK(graph.solve().termination == ALIDADE_CONVERGED);
  CHECK_THAT(read(graph, 0, 1, 4), Catch::Approx(std::vector(4, 0.0)).margin(1e-7));
}

TEST_CASE("Three decays are told apart, and a solve from the exact fit stays converged") {
  const std::vector truth{0.0951, 1.0, 0.8607, 3.0, 1.5576, 5.0};
  std::vector<double> samples;
  for (int i = 0; i < 24; ++i) {
    const double time = 0.05 * i;
    double value = 0;
    for (int k = 4; k >= 0; k -= 2) value += truth[k] * std::exp(-truth[k + 1] * time);
    samples.insert(samples.end(), {time, value});
  }
  Context context = make_context();
  Graph graph(context);
  graph.add_variables(matrix(std::vector{1.2, 0.3, 5.6, 5.5, 6.5, 7.6}, 6));
  graph.add_factors("outside.decays", {0}, matrix(std::vector(24, 0), 1),
                    {{"constants", alidade_matrix(samples.data(), ALIDADE_UINT8, 24, 16)}});
  for (int run = 0; run < 2; ++run) {
    CHECK(graph.solve().termination == ALIDADE_CONVERGED);
    CHECK_THAT(read(graph, 0, 1, 6), Catch::Approx(truth).epsilon(1e-8));
  }
}

// Every step gains under a millionth until the damping is far below the links' stiffness.
TEST_CASE("A stiff chain follows the weak priors that pull it") {
  const int length = GENERATE(300, 400);
  const double stiffness = GENERATE(1e4, 1e6);
  const char* solver = GENERATE("auto", "implicit_schur");
  std::vector<std::int32_t> links;
  std::vector<std::int32_t> pulled;
  std::vector<double> pulls;
  for (int i = 0; i < length; ++i) {
    if (i > 0) links.insert(links.end(), {i - 1, i});
    if (i % 10 > 0) continue;
    pulled.insert(pulled.end(), {i, i});
    pulls.insert(pulls.end(), {2, 2, 2, 4, 4, 4});
  }
  const auto repeated = [](const double* values, int width, std::int64_t rows) {
    alidade_array array = matrix(values, rows, width);
    array.strides[0] = 0;
    return array;
  };
  Eigen::Matrix<double, 3, 6, Eigen::RowMajor> difference;
  const Eigen::Matrix3d identity = Eigen::Matrix3d::Identity();
  difference << -stiffness * identity, stiffness * identity;
  const std::vector<double> zeros(std::size_t{3} * length);

  Context context = make_context();
  Graph graph(context);
  graph.add_variables(matrix(zeros, 3));
  graph.add_factors("affine.3.3.3", {0, 0}, matrix(links, 2),
                    {{"a", repeated(difference.data(), 18, length - 1)},
                     {"b", matrix(zeros.data(), length - 1, 3)}});
  graph.add_factors(
      "affine.3.3", {0}, matrix(pulled, 1),
      {{"a", repeated(identity.data(), 9, std::ssize(pulled))}, {"b", matrix(pulls, 3)}});
  const alidade_summary summary = graph.solve(Options().set("linear_solver", solver));
  CHECK(summary.termination == ALIDADE_CONVERGED);
  CHECK(summary.final_cost == Approx(1.5 * static_cast<double>(pulled.size())).epsilon(1e-5));
}

TEST_CASE("Jacobians turn to double where float cannot reach the minimum") {
  // A polynomial in powers of t on [1, 2]: the Jacobian's condition number is about 1e7.
  constexpr int kCount = 10000;
  const double weight = GENERATE(1.0, 1e25);
  Eigen::Matrix<double, Eigen::Dynamic, 7, Eigen::RowMajor> powers(kCount, 7);
  Eigen::VectorXd observed(kCount);
  scenes::Random random(1);
  for (int i = 0; i < kCount; ++i) {
    const double t = 1 + random.uniform();
    for (int k = 0; k < 7; ++k) powers(i, k) = weight * std::pow(t, k);
    observed[i] = weight * (std::sin(9 * t) + 0.01 * random.normal());
  }
  const double minimum =
      (powers * powers.householderQr().solve(observed) - observed).squaredNorm() / 2;

  Context context = make_context();
  Graph graph(context);
  graph.add_variables(matrix(std::vector<double>(7), 7));
  graph.add_factors(
      "affine.1.7", {0}, matrix(std::vector<std::int32_t>(kCount), 1),
      {{"a", matrix(powers.data(), kCount, 7)}, {"b", matrix(observed.data(), kCount, 1)}});
  const alidade_summary summary = graph.solve();
  CHECK(std::string(summary.jacobian_precision) == "double");
  CHECK(summary.final_cost == Approx(minimum).epsilon(1e-5));
  CHECK(std::string(small_scene().make_graph(context).solve().jacobian_precision) == "float");
}

}  // namespace
}  // namespace alidade::test
