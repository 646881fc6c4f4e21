// Every linear solver, preconditioner and way to store Jacobians, against one dense reference.
#include <array>

#include "tests/support/harness.hpp"
#include "tests/support/mirrored_graph.hpp"

namespace alidade::test {
namespace {

using Eigen::VectorXd;

/// Heavy enough that eliminated variables get no trust regions of their own.
constexpr double kDamping = 0.1;

struct Method {
  std::string solver, preconditioner, precision, memory;

  [[nodiscard]] Options options(int level) const {
    Options made;
    made.set("linear_solver", solver).set("preconditioner", preconditioner).set("level", level);
    made.set("jacobian_precision", precision).set("memory", memory);
    return made;
  }
  /// The share to which its Jacobians are right, with room for a system's condition.
  [[nodiscard]] double accuracy() const {
    if (precision == "bfloat16") return 3e-2;
    return precision == "float" ? 2e-5 : 1e-8;
  }
};

std::vector<Method> every_method() {
  std::vector<Method> all;
  for (const std::string solver :
       {"dense_schur", "sparse_schur", "implicit_schur", "explicit_schur", "auto", "dense_cholesky",
        "sparse_cholesky", "implicit_pcg", "explicit_pcg"}) {
    for (const char* preconditioner : {"block_jacobi", "jacobi", "none"}) {
      for (const char* precision : {"double", "float"}) {
        all.push_back({solver, preconditioner, precision, "normal"});
        all.push_back({solver, preconditioner, precision, "low"});
      }
      all.push_back({solver, preconditioner, "bfloat16", "normal"});
      if (solver.find("plicit") == std::string::npos) break;
    }
  }
  return all;
}

/// Every `one_in`-th, so that as many seeds in a row take them all.
std::vector<Method> share_of_methods(int seed, int one_in) {
  std::vector<Method> some;
  for (int i = 0; const Method& method : every_method()) {
    if (i++ % one_in == seed % one_in) some.push_back(method);
  }
  return some;
}

MirroredGraph random_graph(Context& context, int seed) {
  AffineGraph problem = AffineGraph::at_random(seed);
  const auto drawn = static_cast<int>(problem.factor_sets.size());
  problem.anchor();
  MirroredGraph both(context, problem);
  both.complicate(drawn);
  return both;
}

/// Two tiles on eliminated points, which lesser tables share, and two on kept variables alone.
MirroredGraph tiled_graph(Context& context) {
  AffineGraph problem(
      {{50, 3}, {6, 9}, {5, 6}, {12, 3}},
      {{1000, 2, {1, 0}}, {60, 2, {2, 0}}, {1700, 3, {3, 3}}, {1000, 2, {1, 0}}, {30, 4, {2, 1}}},
      1);
  problem.anchor();
  MirroredGraph both(context, problem);
  both.set_information(0, MirroredGraph::Form::kTriangle, MirroredGraph::Definiteness::kSemi,
                       false);
  both.set_loss(3, "huber", 6);
  both.set_levels(1, {1});
  both.remove_factors(3, {0, 500, 999});
  both.fix(0, 0.1, false);
  both.fix(1, 0.1, false);
  both.marginalise({{3, 11}});
  return both;
}

// A direct solver's step is the reference's. Conjugate gradients stop early, with most of the gain,
// at a step at right angles to what it leaves of the gradient; a wrong product would break that.
void check_steps(MirroredGraph& both, const std::vector<Method>& methods, int level) {
  const VectorXd start = both.start();
  const DenseModel model(both, start, level);
  const RowMatrix damped = model.damped(kDamping);
  const VectorXd exact = model.step(kDamping);
  const double gain = -model.gradient.dot(exact);
  for (const Method& method : methods) {
    CAPTURE(method.solver, method.preconditioner, method.precision, method.memory);
    both.restart();
    const alidade_summary summary = both.graph.solve(
        method.options(level).set("initial_damping", kDamping).set("max_iterations", 1));
    const VectorXd step = state_of(both.graph) - start;
    const VectorXd error = step - exact;
    CHECK(summary.initial_cost == Approx(cost_of(both, start, level)).epsilon(1e-10));
    CHECK(summary.final_cost == Approx(cost_of(both, start + step, level)).epsilon(1e-10));
    // Without a preconditioner, each iteration can multiply the rounding by ten.
    const double slack = method.preconditioner == "none" && method.precision == "float" ? 100 : 1;
    CHECK(std::abs(step.dot(damped.lazyProduct(error))) <= slack * method.accuracy() * gain);
    CHECK(error.dot(damped.lazyProduct(error)) <=
          (summary.linear_iterations > 0 ? 0.5 : std::pow(method.accuracy(), 2)) * gain);
    CHECK((exact.array() != 0 || step.array() == 0).all());
  }
}

void check_minima(MirroredGraph& both, const std::vector<Method>& methods, int level) {
  const double least = cost_of(both, minimum_of(both, level), level);
  for (const Method& method : methods) {
    CAPTURE(method.solver, method.preconditioner, method.precision, method.memory);
    both.restart();
    const alidade_summary summary = both.graph.solve(method.options(level));
    CAPTURE(summary.iterations, summary.reason);
    CHECK(summary.termination == ALIDADE_CONVERGED);
    CHECK(summary.final_cost ==
          Approx(least).epsilon(method.precision == "bfloat16" ? 1e-4 : 3e-6).margin(1e-12));
    CHECK(summary.final_cost ==
          Approx(cost_of(both, state_of(both.graph), level)).epsilon(1e-10).margin(1e-12));
    CHECK(summary.jacobian_precision == method.precision);
    if (method.solver != "auto" && summary.reduced_size > 0) {
      CHECK(summary.linear_solver == method.solver);
    }
  }
}

TEST_CASE("On random graphs every method takes the reference's damped step") {
  Context context = make_context();
  for (const int seed : seeds(24)) {
    CAPTURE(seed);
    MirroredGraph both = random_graph(context, seed);
    check_steps(both, share_of_methods(seed, 12), seed % 2);
  }
}

TEST_CASE("On random graphs every method reaches the reference's minimum") {
  Context context = make_context();
  for (const int seed : seeds(17)) {
    CAPTURE(seed);
    MirroredGraph both = random_graph(context, seed + 1000);
    check_minima(both, share_of_methods(seed, 17), seed % 2);
  }
}

TEST_CASE("On a graph of several tiles every method takes the reference's damped step") {
  Context context = make_context();
  MirroredGraph both = tiled_graph(context);
  check_steps(both, every_method(), 1);
}

TEST_CASE("On a graph of several tiles the methods reach the reference's minimum") {
  Context context = make_context();
  MirroredGraph both = tiled_graph(context);
  for (const int seed : seeds(1)) check_minima(both, share_of_methods(seed, 6), 0);
}

TEST_CASE("One iteration of the conjugate gradients follows the preconditioner that was named") {
  Context context = make_context();
  MirroredGraph both(context, AffineGraph({{4, 9}, {12, 3}}, {{200, 2, {0, 1}}}, 1));
  both.marginalise({{1, 11}});
  const DenseModel model(both, both.start());
  const RowMatrix damped = model.damped(kDamping);
  for (const Method& method : every_method()) {
    if (!method.solver.ends_with("pcg")) continue;
    CAPTURE(method.solver, method.preconditioner, method.precision, method.memory);
    RowMatrix near = RowMatrix::Identity(damped.rows(), damped.cols());
    if (method.preconditioner != "none") near.diagonal() = damped.diagonal();
    for (int k = 0; method.preconditioner == "block_jacobi" && k < near.rows();
         k += k < 36 ? 9 : 3) {
      const int size = k < 36 ? 9 : 3;
      near.block(k, k, size, size) = damped.block(k, k, size, size);
    }
    VectorXd step = solved(near, model.gradient);
    step *= -step.dot(model.gradient) / step.dot(damped.lazyProduct(step));
    both.restart();
    both.graph.solve(method.options(0)
                         .set("initial_damping", kDamping)
                         .set("max_iterations", 1)
                         .set("max_linear_iterations", 1));
    CHECK(largest_difference(state_of(both.graph), both.start() + step) < method.accuracy());
  }
}

TEST_CASE("Every method gives the same bits on one thread as on two") {
  std::array<std::vector<VectorXd>, 2> results;
  for (const int threads : {1, 2}) {
    Context context = make_context(threads);
    MirroredGraph both = tiled_graph(context);
    for (const Method& method : share_of_methods(0, 6)) {
      both.restart();
      both.graph.solve(method.options(1).set("max_iterations", 2));
      results.at(threads - 1).push_back(state_of(both.graph));
    }
  }
  CHECK((results[0] == results[1]));
}

}  // namespace
}  // namespace alidade::test
