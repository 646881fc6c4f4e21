// Random graphs of affine factors, as plain data. dense_model.hpp is their reference.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "tests/scenes/random.hpp"
#include "tests/support/dense_values.hpp"

namespace alidade::test {

class AffineGraph {
 public:
  struct Variables {
    int count, size;
  };
  struct Factors {
    int count, rows;
    std::vector<alidade_variable_set> sets;
  };

  struct Variable {
    alidade_variable_set set;
    std::int32_t number;
    auto operator<=>(const Variable&) const = default;
  };
  struct Coordinate {
    double value;
    bool fixed = false;
    double lower = -double{INFINITY}, upper = INFINITY;
  };
  struct VariableSet {
    int size;
    std::vector<Coordinate> coordinates;
    std::set<std::int32_t> removed;

    [[nodiscard]] int count() const { return static_cast<int>(coordinates.size()) / size; }
    [[nodiscard]] Graph::Numbers in_use() const;
  };
  /// residual = a [x1; x2; ...] - b
  struct Factor {
    std::vector<Variable> variables;
    RowMatrix a;
    Eigen::VectorXd b;
    RowMatrix information;
    std::int32_t level = 0;
    bool removed = false;
  };
  struct FactorSet {
    int rows;
    std::vector<alidade_variable_set> sets;  ///< None for a prior.
    std::vector<Factor> factors;
    std::string loss;
    double scale = 1;

    [[nodiscard]] int removed_count() const;
    [[nodiscard]] bool is_gone() const { return !factors.empty() && left() == 0; }
    [[nodiscard]] int left() const { return static_cast<int>(factors.size()) - removed_count(); }
    /// The factors' a, and their b.
    [[nodiscard]] std::pair<RowMatrix, RowMatrix> constants(int width) const;
  };

  AffineGraph(const std::vector<Variables>& variables, const std::vector<Factors>& factors,
              std::uint64_t seed);
  /// Of any structure: 1 to 16 slots, sets that share a table, variables twice in a factor.
  static AffineGraph at_random(std::uint64_t seed);

  /// Factors choose their variables at random, some far more often than others.
  void draw(const Factors& shape);
  /// `numbers` has each factor's variables in turn.
  void draw(int rows, const std::vector<alidade_variable_set>& sets, const Graph::Numbers& numbers);
  /// Gives every variable a well conditioned factor of its own.
  void anchor();
  /// Measures each unknown in a unit of its own, from 10^-decades to 10^decades, and returns them.
  Eigen::VectorXd vary_units(double decades);

  [[nodiscard]] Graph make_graph(Context& context) const;
  /// By a type of fixed sizes where there is one.
  void add_to(Graph& graph, const FactorSet& set) const;

  /// Every variable's coordinates, set after set.
  [[nodiscard]] std::vector<Coordinate> coordinates() const;
  [[nodiscard]] Eigen::VectorXd start() const;
  void start_at(const Eigen::VectorXd& state);
  /// Their places in a state.
  [[nodiscard]] std::vector<int> columns(const std::vector<Variable>& of) const;
  [[nodiscard]] int width(const FactorSet& set) const;

  RowMatrix normal(Eigen::Index rows, Eigen::Index columns);

  std::vector<VariableSet> variable_sets;
  std::vector<FactorSet> factor_sets;
  scenes::Random random;
};

}  // namespace alidade::test
