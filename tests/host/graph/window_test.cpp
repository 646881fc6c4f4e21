// Sliding windows: appending, marginalising and removing, round after round.
#include <deque>
#include <map>

#include "tests/support/harness.hpp"
#include "tests/support/mirrored_graph.hpp"
#include "tests/support/tour.hpp"

namespace alidade::test {
namespace {

using Eigen::VectorXd;
using Variable = AffineGraph::Variable;

/// Each round brings a state and two points, which the last four states see. The whole history is
/// kept beside the window, in a reference alone.
class Window {
 public:
  explicit Window(Context& context, bool marginalises)
      : both(context, AffineGraph({{0, 6}, {0, 3}}, {}, 1)),
        history({{0, 6}, {0, 3}}, {}, 1),
        marginalises_(marginalises) {}

  void advance() {
    const Graph::Numbers points = both.append(1, 2);
    Round& round = rounds.emplace_back();
    for (const Variable variable :
         {Variable{0, both.append(0, 1)[0]}, {1, points[0]}, {1, points[1]}}) {
      AffineGraph::VariableSet& all = history.variable_sets[variable.set];
      in_history[variable] = {variable.set, all.count()};
      all.coordinates.resize(all.coordinates.size() + all.size);
      round.push_back(variable);
    }
    const int state = round[0].number;
    Graph::Numbers sights;
    for (const Round& earlier : rounds) {
      sights.insert(sights.end(), {state, earlier[1].number, state, earlier[2].number});
    }
    add(2, {0, 1}, sights);
    if (rounds.size() == 1) {
      add(7, {0}, {state});
    } else {
      add(7, {0, 0}, {rounds[rounds.size() - 2][0].number, state});
    }
    add(2, {1}, points);
    if (rounds.size() < 4) return;
    if (marginalises_) {
      both.marginalise(rounds.front());
    } else {
      for (const auto [set, number] : rounds.front()) both.remove_variables(set, {number});
    }
    for (const Variable variable : rounds.front()) in_history.erase(variable);
    rounds.pop_front();
  }

  using Round = std::vector<Variable>;
  MirroredGraph both;
  AffineGraph history;
  std::deque<Round> rounds;
  std::map<Variable, Variable> in_history;

 private:
  void add(int rows, const std::vector<alidade_variable_set>& sets, const Graph::Numbers& numbers) {
    both.draw(rows, sets, numbers);
    both.add_drawn();
    both.set_information(static_cast<int>(both.factor_sets.size()) - 1,
                         MirroredGraph::Form::kTriangle, MirroredGraph::Definiteness::kPositive,
                         false);
    for (auto& factor : history.factor_sets.emplace_back(both.factor_sets.back()).factors) {
      for (Variable& variable : factor.variables) variable = in_history.at(variable);
    }
  }

  bool marginalises_;
};

TEST_CASE("On affine factors a window has the solution and the covariance of the whole history") {
  Context context = make_context();
  Window window(context, true);
  Graph& graph = window.both.graph;
  for (int round = 1; round <= 15; ++round) {
    CAPTURE(round);
    window.advance();
    if (round % 3 != 0) continue;
    graph.solve(Options().set("algorithm", "gauss_newton"));
    window.both.start_at(state_of(graph));
    std::vector<Variable> here;
    std::vector<Variable> there;
    for (const auto& [near, far] : window.in_history) {
      here.push_back(near);
      there.push_back(far);
    }
    const std::vector<int> near = window.both.columns(here);
    const std::vector<int> far = window.history.columns(there);
    const DenseModel whole(window.history, window.history.start());
    CHECK(largest_difference(state_of(graph)(near), whole.step(0)(far)) < 1e-8);
    CHECK(largest_difference(covariance_of(graph)(near, near), whole.covariance()(far, far)) <
          1e-8);
  }
  CHECK(graph.variables(0).count == 4);
  CHECK(graph.variables(1).count == 8);
}

TEST_CASE("A window that has filled takes no new memory") {
  Context context = make_context();
  Window window(context, GENERATE(true, false));
  const auto after = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      window.advance();
      window.both.graph.solve(Options().set("max_iterations", 1));
      window.both.restart();
    }
    return context.info();
  };
  const alidade_context_info filled = after(12);
  const alidade_context_info later = after(12);
  CHECK(later.allocations == filled.allocations);
  CHECK(later.bytes_reserved == filled.bytes_reserved);
}

TEST_CASE("Marginalising poses at the minimum keeps it, and the covariance of the rest") {
  Context context = make_context();
  const bool planar = GENERATE(true, false);
  Tour tour(context, planar, 12, 1);
  Graph& graph = tour.graph;
  tour.link(0, 12);
  const alidade_variable_set points = tour.add_landmarks(12, 3);
  const bool anchored = GENERATE(true, false);
  if (anchored) tour.add_prior(0);
  graph.solve(Options().set("cost_tolerance", 1e-14));
  const VectorXd minimum = state_of(graph);
  const RowMatrix before = covariance_of(graph);

  graph.marginalise({{0, {0, 1}}, {points, {0}}});
  const alidade_factor_set prior = graph.marginalise({{0, {2}}});
  CHECK(graph.factors(prior).type == std::string("prior"));
  const int size = planar ? 3 : 6;
  // A prior from relative measurements alone must not come to know the gauge.
  CHECK(graph.covariance({}).rank_defect == (anchored ? 0 : size));
  if (!anchored) return;
  const auto rest = Eigen::seqN(3 * size, 9 * size);
  CHECK(largest_difference(covariance_of(graph)(rest, rest), before(rest, rest)) < 1e-7);

  VectorXd start = minimum;
  for (int pose = 3; pose < 12; ++pose)
    start.segment(pose * (planar ? 3 : 7) + 1, 2).array() += 0.1;
  write_state(graph, start);
  graph.solve(Options().set("cost_tolerance", 1e-14));
  CHECK(largest_difference(state_of(graph), minimum) < 1e-6);
  graph.remove_factors(prior);
  CHECK(graph.covariance({}).rank_defect == size);
}

TEST_CASE("A prior that loses a variable keeps its number, and what it knows of a fixed one") {
  Context context = make_context();
  AffineGraph problem({{3, 2}, {1, 3}}, {}, 2);
  problem.draw(4, {0, 1}, {0, 0, 1, 0, 2, 0});
  Graph graph = problem.make_graph(context);
  const RowMatrix expected = DenseModel(problem, problem.start()).covariance().topLeftCorner(4, 4);
  const alidade_factor_set prior = graph.marginalise({{1, {0}}});
  graph.fix(0, {1});
  graph.remove_variables(0, {2});
  graph.fix(0, {1}, {0});
  CHECK(graph.factors(prior).residual_size == 4);
  CHECK(largest_difference(covariance_of(graph).topLeftCorner(4, 4), expected) < 1e-9);
}

TEST_CASE("A repeated job allocates nothing, whatever it asks of a graph") {
  Context context = make_context();
  const auto job = [&] {
    Tour tour(context, false, 30, 2);
    tour.link(0, 30);
    tour.add_prior(0);
    const alidade_variable_set points = tour.add_landmarks(60, 3);
    tour.graph.solve_batch(60, {{points, std::nullopt}});
    for (const char* solver : {"sparse_schur", "explicit_pcg"}) {
      tour.graph.solve(Options().set("linear_solver", solver).set("max_iterations", 1));
    }
    tour.graph.marginalise({{0, {0}}});
    tour.graph.covariance({});
  };
  job();
  const alidade_context_info cold = context.info();
  CHECK(cold.bytes_in_use == 0);
  job();
  CHECK(context.info().allocations == cold.allocations);
}

}  // namespace
}  // namespace alidade::test
