// Measurements here are exact, so the truth is the minimum and a chordal estimate must hit it.
#include <alidade/poses.hpp>

#include "tests/scenes/pose_graphs.hpp"
#include "tests/scenes/random.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using scenes::only_initialise;
using Values = std::vector<double>;

/// Poses at random, which start somewhere else at random.
class Poses {
 public:
  Poses(Context& context, int dimensions, int count, double origin = 0)
      : graph(context), dimensions_(dimensions), size_(dimensions == 2 ? 3 : 7) {
    for (int k = 0; k < count; ++k) add_random(truth, origin), add_random(start, origin);
    graph.add_variables(matrix(start, size_), named("").c_str());
  }

  [[nodiscard]] std::string named(const std::string& factor) const {
    return "se" + std::to_string(dimensions_) + factor;
  }
  [[nodiscard]] Values pose(const Values& all, std::int64_t k) const {
    return {all.begin() + k * size_, all.begin() + (k + 1) * size_};
  }
  void start_at_truth(std::int64_t k) {
    std::ranges::copy(pose(truth, k), start.begin() + k * size_);
    graph.write_variables(0, matrix(start, size_));
  }

  /// a^-1 b, or the point b in a's frame.
  [[nodiscard]] Values relative(const Values& a, const Values& b) const {
    Values seen(b.size());
    if (dimensions_ == 2) {
      seen[0] = cos(a[2]) * (b[0] - a[0]) + sin(a[2]) * (b[1] - a[1]);
      seen[1] = cos(a[2]) * (b[1] - a[1]) - sin(a[2]) * (b[0] - a[0]);
      if (b.size() == 3) seen[2] = b[2] - a[2];
    } else {
      Pose3::from_parent(a.data(), vec3(b.data())).store(seen.data());
      if (b.size() == 7) (quaternion(&a[3]).conjugate() * quaternion(&b[3])).store(&seen[3]);
    }
    return seen;
  }

  alidade_factor_set join(const std::vector<int>& pairs, double error = 0) {
    Values measurements;
    for (std::size_t k = 0; k < pairs.size(); k += 2) {
      Values seen = relative(pose(truth, pairs[k]), pose(truth, pairs[k + 1]));
      for (double& value : seen) value += error * random.normal();
      measurements.insert(measurements.end(), seen.begin(), seen.end());
    }
    return graph.add_factors(named(".between").c_str(), {0, 0}, matrix(pairs, 2),
                             {{"measurement", matrix(measurements, size_)}});
  }

  /// A chain from `first` to before `end`, with random loops, repeats and reversed edges.
  alidade_factor_set join_range(int first, int end, int loops, double error = 0) {
    std::vector<int> pairs;
    for (int k = first + 1; k < end; ++k) pairs.insert(pairs.end(), {k - 1, k});
    for (int k = 0; k < 2 * loops; ++k) pairs.push_back(first + random.below(end - first));
    pairs.insert(pairs.end(), {first + 1, first, first, first + 1});
    return join(pairs, error);
  }

  /// Exact fixes of an antenna.
  void locate(const std::vector<int>& which, double arm_length = 0.7) {
    const Values arm(dimensions_, arm_length);
    Values origin(size_);
    if (dimensions_ == 3) origin.back() = 1;
    Values fixes;
    for (const int k : which) {
      Values at_origin = pose(truth, k);
      std::fill_n(at_origin.begin(), dimensions_, 0);
      const Values turned = relative(relative(at_origin, origin), arm);
      for (int d = 0; d < dimensions_; ++d) fixes.push_back(pose(truth, k)[d] + turned[d]);
    }
    graph.add_factors(
        named(".position").c_str(), {0}, matrix(which, 1),
        {{"measurement", matrix(fixes, dimensions_)}, {"lever_arm", matrix(arm, dimensions_)}});
  }

  /// The furthest that the graph's positions are from the truth.
  [[nodiscard]] double distance() const {
    const Values values = graph.values(0);
    double furthest = 0;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (std::cmp_less(k % size_, dimensions_)) {
        furthest = std::max(furthest, std::abs(values[k] - truth[k]));
      }
    }
    return furthest;
  }

  Graph graph;
  scenes::Random random{11};
  Values truth, start;

 private:
  void add_random(Values& to, double origin) {
    for (int k = 0; k < size_; ++k) to.push_back(random.normal() + (k < dimensions_ ? origin : 0));
    if (dimensions_ == 3) Pose3::normalise(&to[to.size() - 7]);
  }

  int dimensions_, size_;
};

void check_exact(const alidade_summary& summary) {
  CHECK(summary.initialiser == std::string("chordal"));
  CHECK(summary.final_cost < 1e-12);
}

TEST_CASE("A chordal start finds the poses that exact edges imply", "[chordal]") {
  Context context = make_context();
  Poses poses(context, GENERATE(2, 3), 200, GENERATE(0.0, 5.4e6));
  poses.join_range(0, 200, 60);
  for (const int k : {17, 140}) poses.start_at_truth(k);
  poses.graph.fix(0, {17, 140});
  const Values before = poses.graph.values(0);
  const double stored_cost = poses.graph.cost();

  const alidade_summary summary = only_initialise(poses.graph);
  check_exact(summary);
  CHECK(summary.initial_cost == Approx(stored_cost).epsilon(1e-12));
  CHECK(poses.distance() < 1e-7);
  CHECK(poses.pose(poses.graph.values(0), 17) == poses.pose(before, 17));
}

TEST_CASE("A chordal start holds each free part at its first pose", "[chordal]") {
  Context context = make_context();
  Poses poses(context, GENERATE(2, 3), 61);
  poses.join_range(31, 61, 10);
  poses.join_range(0, 30, 10);
  const Values before = poses.graph.values(0);
  check_exact(only_initialise(poses.graph));
  for (const int k : {0, 30, 31})
    CHECK(poses.pose(poses.graph.values(0), k) == poses.pose(before, k));
}

TEST_CASE("A chordal start follows priors and brings landmarks along", "[chordal]") {
  Context context = make_context();
  const int dimensions = GENERATE(2, 3);
  Poses poses(context, dimensions, 40);
  poses.join_range(0, 40, 10);
  const Values prior = poses.pose(poses.truth, 25);
  poses.graph.add_factors(poses.named(".prior").c_str(), {0}, matrix(std::vector{25}, 1),
                          {{"measurement", matrix(prior, std::ssize(prior))}});
  const Values point(dimensions, 7);
  const auto points = poses.graph.add_variables(matrix(Values(dimensions), dimensions));
  const Values offset{1, 2, 3, 0.5, -0.5, 0.5, 0.5};
  for (const int k : {3, 33}) {
    Values seen = poses.relative(poses.pose(poses.truth, k), point);
    if (dimensions == 3) seen = poses.relative(offset, seen);
    std::vector<Graph::Constant> constants{{"measurement", matrix(seen, dimensions)}};
    if (dimensions == 3) constants.emplace_back("offset", matrix(offset, 7));
    poses.graph.add_factors(poses.named(".landmark").c_str(), {0, points},
                            matrix(std::vector{k, 0}, 2), constants);
  }
  check_exact(only_initialise(poses.graph));
  CHECK(poses.distance() < 1e-9);
  CHECK_THAT(poses.graph.values(points), Catch::Approx(point));
}

TEST_CASE("A chordal start takes each part to its fixes", "[chordal]") {
  Context context = make_context();
  Poses poses(context, GENERATE(2, 3), 80, GENERATE(0.0, 5.4e6));
  for (int first = 0; first < 80; first += 20) poses.join_range(first, first + 20, 5);
  poses.start_at_truth(70);
  poses.graph.fix(0, {70});
  // With this, no edge is turned, but the free parts are in frames of their own.
  if (GENERATE(false, true)) only_initialise(poses.graph);
  // Many fixes, two (which lie on a line), one, and some in a part that is held.
  poses.locate({2, 7, 11, 19, 25, 33, 44, 61, 66});
  check_exact(only_initialise(poses.graph));
  const Values values = poses.graph.values(0);
  CHECK(poses.pose(values, 70) == poses.pose(poses.truth, 70));
  CHECK(poses.pose(values, 5)[0] == Approx(poses.pose(poses.truth, 5)[0]).epsilon(0).margin(1e-6));
}

TEST_CASE("A chordal start bends drifting odometry to its fixes", "[chordal]") {
  constexpr int kCount = 2000;
  Context context = make_context();
  Poses poses(context, GENERATE(2, 3), kCount);
  const auto odometry = poses.join_range(0, kCount, 0, 0.05);
  poses.graph.set_information(odometry, matrix(Values{100}, 1));
  std::vector<int> located;
  for (int k = 0; k < kCount; k += 3) located.push_back(k);
  poses.locate(located);
  poses.graph.write_variables(0, matrix(poses.truth, std::ssize(poses.truth) / kCount));
  const double best = poses.graph.solve(Options().set("initialiser", "none")).final_cost;
  poses.graph.write_variables(0, matrix(poses.start, std::ssize(poses.start) / kCount));
  CHECK(poses.graph.solve().final_cost == Approx(best).epsilon(1e-3));
}

TEST_CASE("A chordal start turns a part about a fixed position", "[chordal]") {
  Context context = make_context();
  Poses poses(context, 2, 20);
  poses.join_range(0, 20, 5);
  poses.start_at_truth(9);
  poses.graph.fix(0, {9}, {1, 1, 0});
  poses.locate({4});
  check_exact(only_initialise(poses.graph));
  CHECK(poses.distance() < 1e-9);
}

TEST_CASE("A chordal start untangles a graph once its false loops are dropped", "[chordal]") {
  Context context = make_context();
  Poses poses(context, GENERATE(2, 3), 40);
  poses.join_range(0, 40, 10);
  const auto wrong = poses.join({1, 30, 5, 22, 12, 39, 8, 17}, 3);
  poses.graph.set_information(wrong, matrix(Values{100}, 1));
  poses.graph.solve();
  poses.graph.remove_factors(wrong);
  check_exact(only_initialise(poses.graph));
}

TEST_CASE("Loops that a loss has given up on are closed if they can be", "[chordal]") {
  constexpr int kCount = 40;
  Context context = make_context();
  Poses poses(context, 2, kCount);
  std::vector<int> chain;
  for (int k = 1; k < kCount; ++k) chain.insert(chain.end(), {k - 1, k});
  const auto odometry = poses.join(chain, 0.02);
  only_initialise(poses.graph);
  const Values drifted = poses.graph.values(0);
  const bool true_loops = GENERATE(true, false);
  const auto loops = poses.join({0, 39, 2, 36}, true_loops ? 0 : 5);
  for (const auto set : {odometry, loops}) {
    poses.graph.set_information(set, matrix(Values{2500}, 1));
    poses.graph.set_loss(set, "tukey", {3});
  }
  // A factor costs at most a sixth of the scale's square.
  REQUIRE(poses.graph.cost() == Approx(2 * 1.5));
  const alidade_summary summary = poses.graph.solve();
  CHECK(summary.final_cost == Approx(poses.graph.cost()));
  if (true_loops) {
    CHECK(summary.final_cost < 2.9);
  } else {
    CHECK_THAT(poses.graph.values(0), Catch::Approx(drifted).margin(1e-6));
  }
}

TEST_CASE("Redescending losses do not hide the public graphs' loops", "[chordal][data]") {
  const auto [name, scale] = GENERATE(std::pair{"MIT", 3.0}, std::pair{"parking-garage", 2.0});
  const auto& known = *std::ranges::find(scenes::kPoseGraphs, std::string_view(name),
                                         &scenes::PublicPoseGraph::name);
  if (skipped(!exists(known.file()), "there is no " + known.file().string())) return;
  Context context = make_context();
  Graph graph = Problem(known.file(), context).make_graph(context);
  graph.set_loss(0, "tukey", {scale});
  // The loss never exceeds the square, so the plain minimum is a bound.
  CHECK(graph.solve().final_cost < 1.001 * known.best);
}

TEST_CASE("A chordal start uses the solve's factors alone, by their weights", "[chordal]") {
  Context context = make_context();
  const int dimensions = GENERATE(2, 3);
  Poses poses(context, dimensions, 31);
  poses.start_at_truth(0);
  poses.join_range(0, 30, 10);
  const auto wrong = poses.join({1, 9, 2, 20, 29, 30, 4, 14}, 1);
  poses.graph.remove_factors(wrong, matrix(std::vector{0}, 1));
  poses.graph.set_levels(wrong, matrix(std::vector<int>{0, ALIDADE_OFF, 1, 0}, 1));
  poses.graph.set_information(wrong, matrix(Values{1, 1, 1, 0}, 1));
  const Values before = poses.graph.values(0);
  CHECK(only_initialise(poses.graph).final_cost < 1e-9);
  CHECK(poses.pose(poses.graph.values(0), 30) == poses.pose(before, 30));
}

TEST_CASE("A chordal start keeps to fixed coordinates and bounds", "[chordal]") {
  Context context = make_context();
  Poses poses(context, 2, 50);
  poses.join_range(0, 50, 20);
  poses.graph.fix(0, {5}, {0, 1, 0});
  poses.graph.fix(0, {6}, {0, 0, 1});
  const double x = poses.start[21];
  poses.graph.set_bounds(0, matrix(std::vector{7}, 1), matrix(Values{x - 0.01, -99, -HUGE_VAL}, 3),
                         matrix(Values{x + 0.01, 99, HUGE_VAL}, 3));
  CHECK(only_initialise(poses.graph).initialiser == std::string("chordal"));
  const Values values = poses.graph.values(0);
  CHECK(values[16] == poses.start[16]);
  CHECK(values[20] == poses.start[20]);
  CHECK(std::abs(values[21] - x) == Approx(0.01));
}

TEST_CASE("A chordal start serves a graph too well connected to factorise", "[chordal]") {
  Context context = make_context();
  Poses poses(context, 3, 3000);
  poses.join_range(0, 3000, 9000);
  const alidade_summary summary = only_initialise(poses.graph);
  CHECK(summary.final_cost < 1e-10 * summary.initial_cost);
}

TEST_CASE("A chordal start reaches the end of a very long, noisy corridor", "[chordal]") {
  constexpr int kCount = 30000;
  Context context = make_context();
  Poses poses(context, 2, kCount);
  std::vector<int> pairs;
  for (int k = 2; k < kCount; ++k) pairs.insert(pairs.end(), {k - 1, k, k - 2, k});
  poses.join(pairs, 0.1);
  // The truth's own cost is half of 3 variances for each edge; a random state's is 400 times that.
  CHECK(only_initialise(poses.graph).final_cost < 3 * (1.5 * 0.01 * 2 * kCount));
}

TEST_CASE("A state that is good already is left to the solver", "[chordal]") {
  Context context = make_context();
  int estimates = 0;
  call(
      alidade_context_set_log, context.get(), ALIDADE_LOG_INFO,
      [](void* count, alidade_log_level, const char* line) {
        *static_cast<int*>(count) += std::string_view(line).starts_with("the estimate") ? 1 : 0;
      },
      &estimates);
  Poses poses(context, GENERATE(2, 3), 40);
  poses.join_range(0, 40, 20, 0.005);
  for (int k = 0; k < 40; ++k) poses.start_at_truth(k);
  SECTION("with no fixes") {}
  SECTION("with fixes that agree") { poses.locate({3, 20, 31}); }
  CHECK(poses.graph.solve().initialiser == std::string("none"));
  CHECK(estimates == 0);
  const double cost = poses.graph.cost();
  const alidade_summary asked = only_initialise(poses.graph, "chordal");
  CHECK(estimates == 1);
  CHECK(asked.initialiser == std::string("chordal"));
  CHECK(asked.final_cost > cost);
}

TEST_CASE("No initialiser runs where none is wanted", "[chordal]") {
  Context context = make_context();
  Poses poses(context, 2, 20);
  poses.join_range(0, 20, 5);
  CHECK(poses.graph.solve(Options().set("max_iterations", 0)).initialiser == std::string("none"));
  CHECK(poses.graph.values(0) == poses.start);
  CHECK(only_initialise(poses.graph, "none").initialiser == std::string("none"));
  check_failure([&] { only_initialise(poses.graph, "cordal"); }, ALIDADE_NOT_FOUND,
                {"initialiser 'cordal'", "chordal"});
  check_exact(only_initialise(poses.graph));
}

TEST_CASE("The public pose graphs end at their best costs by default", "[chordal][data]") {
  Context context = make_context();
  for (const scenes::PublicPoseGraph& known : scenes::kPoseGraphs) {
    if (skipped(!exists(known.file()), "there is no " + known.file().string())) return;
    CAPTURE(known.name);
    const alidade_summary summary = Problem(known.file(), context).make_graph(context).solve();
    CHECK(summary.termination == ALIDADE_CONVERGED);
    if (known.goal > 0) CHECK(summary.iterations <= 6);
    CHECK(summary.final_cost == Approx(known.best).epsilon(1e-3));
  }
}

}  // namespace
}  // namespace alidade::test
