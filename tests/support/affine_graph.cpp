#include "tests/support/affine_graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

/// Those of the test plugin "outside".
constexpr std::array kFixedTypes{"affine.2.9.3", "affine.2.6.3",  "affine.1.5.1",
                                 "affine.3.7.4", "affine.5.6.11", "affine.2.3.6.2",
                                 "affine.3.3.3", "affine.3.3",    "affine.1.7"};

}  // namespace

Graph::Numbers AffineGraph::VariableSet::in_use() const {
  Graph::Numbers numbers;
  for (int i = 0; i < count(); ++i) {
    if (!removed.contains(i)) numbers.push_back(i);
  }
  return numbers;
}

int AffineGraph::FactorSet::removed_count() const {
  return static_cast<int>(std::ranges::count(factors, true, &Factor::removed));
}

std::pair<RowMatrix, RowMatrix> AffineGraph::FactorSet::constants(int width) const {
  RowMatrix a(factors.size(), rows * width);
  RowMatrix b(factors.size(), rows);
  for (Eigen::Index i = 0; i < a.rows(); ++i) {
    std::copy_n(factors[i].a.data(), a.cols(), &a(i, 0));
    std::copy_n(factors[i].b.data(), rows, &b(i, 0));
  }
  return {a, b};
}

AffineGraph::AffineGraph(const std::vector<Variables>& variables,
                         const std::vector<Factors>& factors, std::uint64_t seed)
    : random(seed) {
  for (const auto [count, size] : variables) {
    VariableSet& set = variable_sets.emplace_back(VariableSet{size, {}, {}});
    for (int k = 0; k < count * size; ++k) set.coordinates.push_back({random.normal()});
  }
  for (const Factors& shape : factors) draw(shape);
}

AffineGraph AffineGraph::at_random(std::uint64_t seed) {
  constexpr std::array kSizes{1, 2, 3, 3, 4, 6, 7, 9, 13};
  scenes::Random choice(~seed);
  std::vector<Variables> variables(1 + choice.below(4));
  for (auto& [count, size] : variables) {
    size = kSizes.at(choice.below(kSizes.size()));
    count = 1 + choice.below(60 / size);
  }
  // Set 0 of a graph with landmarks is in no factor twice, so that it can be eliminated.
  const auto set_count = static_cast<int>(variables.size());
  const int first = set_count > 1 && seed % 3 != 0 ? 1 : 0;
  std::vector<Factors> factors;
  for (int table = choice.below(4); table >= 0; --table) {
    const int slots = choice.below(5) == 0 ? 16 - choice.below(12) : 1 + choice.below(3);
    Factors shape{0, 1 + choice.below(7), std::vector<alidade_variable_set>(slots)};
    for (auto& set : shape.sets) set = first + choice.below(set_count - first);
    if (choice.below(4) != 0) shape.sets[choice.below(slots)] = 0;
    for (int batch = choice.below(3); batch >= 0; --batch) {
      shape.count = 1 + choice.below(40);
      factors.insert(factors.begin() + choice.below(static_cast<int>(factors.size()) + 1), shape);
    }
  }
  return {variables, factors, seed};
}

RowMatrix AffineGraph::normal(Eigen::Index rows, Eigen::Index columns) {
  RowMatrix made(rows, columns);
  std::generate_n(made.data(), made.size(), [&] { return random.normal(); });
  return made;
}

void AffineGraph::draw(const Factors& shape) {
  std::vector<Graph::Numbers> choices;
  choices.reserve(shape.sets.size());
  for (const auto set : shape.sets) choices.push_back(variable_sets[set].in_use());
  Graph::Numbers numbers;
  for (int i = 0; i < shape.count; ++i) {
    for (const Graph::Numbers& among : choices) {
      const double place = std::pow(random.uniform(), 2) * static_cast<double>(among.size());
      numbers.push_back(among.at(static_cast<std::size_t>(place)));
    }
  }
  draw(shape.rows, shape.sets, numbers);
}

void AffineGraph::draw(int rows, const std::vector<alidade_variable_set>& sets,
                       const Graph::Numbers& numbers) {
  FactorSet& made = factor_sets.emplace_back(FactorSet{rows, sets, {}, ""});
  for (auto number = numbers.begin(); number != numbers.end();) {
    Factor& factor = made.factors.emplace_back(
        Factor{{}, normal(rows, width(made)), normal(rows, 1), RowMatrix::Identity(rows, rows)});
    for (const auto set : sets) factor.variables.push_back({set, *number++});
  }
}

void AffineGraph::anchor() {
  for (int set = 0; set < std::ssize(variable_sets); ++set) {
    const int size = variable_sets[set].size;
    draw(size, {set}, variable_sets[set].in_use());
    for (Factor& factor : factor_sets.back().factors) {
      factor.a = RowMatrix::Identity(size, size) + factor.a / (4 * size);
    }
  }
}

Eigen::VectorXd AffineGraph::vary_units(double decades) {
  Eigen::VectorXd units(start().size());
  for (double& unit : units) unit = std::pow(10, decades * (2 * random.uniform() - 1));
  start_at(start().cwiseQuotient(units));
  for (FactorSet& set : factor_sets) {
    for (Factor& factor : set.factors) {
      for (int k = 0; const int column : columns(factor.variables)) {
        factor.a.col(k++) *= units[column];
      }
    }
  }
  return units;
}

Graph AffineGraph::make_graph(Context& context) const {
  context.load_plugin(test_plugin("dynamic"));
  Graph graph(context);
  const Eigen::VectorXd state = start();
  for (int first = 0; const VariableSet& set : variable_sets) {
    graph.add_variables(matrix(state.data() + first, set.count(), set.size));
    first += set.count() * set.size;
  }
  for (const FactorSet& set : factor_sets) add_to(graph, set);
  return graph;
}

void AffineGraph::add_to(Graph& graph, const FactorSet& set) const {
  std::string type = "affine." + std::to_string(set.rows);
  for (const auto id : set.sets) type += "." + std::to_string(variable_sets[id].size);
  if (std::ranges::count(kFixedTypes, type) == 0) type = "dynamic.affine";
  Graph::Numbers numbers;
  for (const Factor& factor : set.factors) {
    for (const Variable& variable : factor.variables) numbers.push_back(variable.number);
  }
  const auto [a, b] = set.constants(width(set));
  graph.add_factors(type.c_str(), set.sets, matrix(numbers, std::ssize(set.sets)),
                    {{"a", array_of(a)}, {"b", array_of(b)}}, set.rows);
}

std::vector<AffineGraph::Coordinate> AffineGraph::coordinates() const {
  std::vector<Coordinate> all;
  for (const VariableSet& set : variable_sets) {
    all.insert(all.end(), set.coordinates.begin(), set.coordinates.end());
  }
  return all;
}

Eigen::VectorXd AffineGraph::start() const {
  const std::vector<Coordinate> all = coordinates();
  Eigen::VectorXd state(all.size());
  std::ranges::transform(all, state.data(), &Coordinate::value);
  return state;
}

void AffineGraph::start_at(const Eigen::VectorXd& state) {
  for (int k = 0; VariableSet& set : variable_sets) {
    for (Coordinate& coordinate : set.coordinates) coordinate.value = state[k++];
  }
}

std::vector<int> AffineGraph::columns(const std::vector<Variable>& of) const {
  std::vector<int> all;
  for (const auto [set, number] : of) {
    const int size = variable_sets[set].size;
    int first = number * size;
    for (int id = 0; id < set; ++id) first += variable_sets[id].count() * variable_sets[id].size;
    for (int k = 0; k < size; ++k) all.push_back(first + k);
  }
  return all;
}

int AffineGraph::width(const FactorSet& set) const {
  int sum = 0;
  for (const auto id : set.sets) sum += variable_sets[id].size;
  return sum;
}

}  // namespace alidade::test
