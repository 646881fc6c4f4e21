// A third party's initialiser, for factors that pull vectors towards measurements.
#include <alidade/plugin.hpp>

#include "tests/scenes/pose_graphs.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

std::function<void(const kernel::Cpu&, const alidade_initialiser_call&)> behaviour;

struct Guess {
  static constexpr auto name = "test.guess";
  static constexpr std::array kFactorTypes{"vector.prior"};

  static void estimate(const kernel::Cpu& threads, const alidade_initialiser_call& call) {
    behaviour(threads, call);
  }
};

/// Three numbers at 0, of which the first two are measured as 1 and 2.
struct Fixture {
  Fixture() {
    static constexpr alidade_plugin kPlugin = make_plugin<Guess>("guess", "1");
    call(alidade_context_register_plugin, context.get(), &kPlugin);
    graph.add_variables(matrix(std::vector<double>(3), 1));
    graph.add_factors("vector.prior", {0}, matrix(std::vector{0, 1}, 1),
                      {{"measurement", matrix(std::vector{1.0, 2.0}, 1)}}, 1);
  }

  std::string solve() { return scenes::only_initialise(graph).initialiser; }

  Context context = make_context();
  Graph graph{context};
};

TEST_CASE_METHOD(Fixture, "An initialiser may borrow the sparse solver", "[initialiser]") {
  behaviour = [](const kernel::Cpu& threads, const alidade_initialiser_call& call) {
    // [4 1; 1 3] with its 1 in two halves, and the solutions (1, 2) and (1, 0).
    const std::int32_t pairs[] = {0, 1, 1, 0};
    double blocks[] = {4, 3, 0.5, 0.5};
    auto* vectors = kernel::scratch<double>(threads.host(), 4);
    std::ranges::copy(std::array{6, 7, 4, 1}, vectors);
    const alidade_block_system system{sizeof system, 1, 2, 2, pairs, blocks, vectors, 2};
    CHECK(call.solve(&call, &system) == 1);
    CHECK(vectors[3] == Approx(0).margin(1e-15));
    std::copy_n(vectors, 3, call.variables[0].values);
    blocks[1] = -3;
    CHECK(call.solve(&call, &system) == 0);
  };
  CHECK(solve() == "test.guess");
  CHECK_THAT(graph.values(0), Catch::Approx(std::vector{1.0, 2.0, 0.0}));
}

TEST_CASE_METHOD(Fixture, "An estimate that is worse, or no number, is dropped", "[initialiser]") {
  const double guess = GENERATE(50.0, std::nan(""));
  behaviour = [guess](const kernel::Cpu&, const alidade_initialiser_call& call) {
    call.variables[0].values[0] = guess;
  };
  CHECK(solve() == "none");
  CHECK(graph.values(0)[0] == Approx(1).margin(0.01));
}

TEST_CASE_METHOD(Fixture, "An initialiser's faults name it and change nothing", "[initialiser]") {
  behaviour = [](const kernel::Cpu&, const alidade_initialiser_call& call) {
    call.variables[0].values[0] = 1;
    throw std::runtime_error("no idea");
  };
  check_failure([&] { solve(); }, ALIDADE_PLUGIN_ERROR, {"test.guess", "no idea"});
  behaviour = [](const kernel::Cpu&, const alidade_initialiser_call& call) {
    const std::int32_t pairs[] = {0, 2};
    double numbers[] = {1, 1, 0};
    const alidade_block_system system{sizeof system, 1, 2, 1, pairs, numbers, numbers, 1};
    CHECK(call.solve(&call, &system) == 0);
  };
  check_failure([&] { solve(); }, ALIDADE_INVALID_ARGUMENT, {"test.guess", "pair 0 is (0, 2)"});
  CHECK(graph.values(0) == std::vector<double>(3));
}

}  // namespace
}  // namespace alidade::test
