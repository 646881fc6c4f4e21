#include <cmath>

#include "tests/scenes/random.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

TEST_CASE("The example plugin recovers the distances between tags and beacons") {
  constexpr int kTags = 50;
  constexpr int kBeacons = 8;
  scenes::Random random(1);
  std::vector<double> places(std::size_t{3} * (kTags + kBeacons));
  for (double& coordinate : places) coordinate = 10 * random.normal();
  const auto distance = [&](std::size_t tag, std::size_t beacon) {
    const double* a = &places[3 * tag];
    const double* b = &places[3 * (kTags + beacon)];
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  };
  std::vector<std::int32_t> pairs;
  std::vector<double> metres;
  for (int i = 0; i < kTags * kBeacons; ++i) {
    pairs.insert(pairs.end(), {i % kTags, i / kTags});
    metres.push_back(distance(i % kTags, i / kTags));
  }
  for (double& coordinate : places) coordinate += 0.3 * random.normal();

  Context context = make_context();
  context.load_plugin(built("lib/examples/acme.so"));
  const alidade_array tags = matrix(places.data(), kTags, 3);
  const alidade_array beacons = matrix(&places[std::size_t{3} * kTags], kBeacons, 3);
  Graph graph(context);
  graph.add_factors("acme.range", {graph.add_variables(tags), graph.add_variables(beacons)},
                    matrix(pairs, 2), {{"metres", matrix(metres, 1)}});
  CHECK(graph.solve().termination == ALIDADE_CONVERGED);
  graph.read_variables(0, tags);
  graph.read_variables(1, beacons);
  for (int i = 0; i < kTags * kBeacons; ++i) {
    CHECK(distance(i % kTags, i / kTags) == Approx(metres[i]).epsilon(1e-10));
  }
}

}  // namespace
}  // namespace alidade::test
