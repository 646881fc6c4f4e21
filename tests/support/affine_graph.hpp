// Random graphs of affine factors, with a dense reference for their steps and their minimum.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <alidade/client.hpp>

#include "tests/scenes/random.hpp"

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

  /// Factors choose their variables at random, some far more often than others.
  AffineGraph(std::vector<Variables> variables, const std::vector<Factors>& factors,
              std::uint64_t seed);

  /// Measures each unknown in a unit of its own, from 10^-decades to 10^decades.
  void vary_units(double decades);

  [[nodiscard]] Graph make_graph(Context& context) const;
  /// All of the variables' values, set after set.
  [[nodiscard]] std::vector<double> state_of(const Graph& graph) const;

  [[nodiscard]] const std::vector<double>& start() const { return start_; }
  [[nodiscard]] double cost(const std::vector<double>& state) const;
  /// The start plus the solution of (J'J + damping D) step = -J'r. D is the diagonal of J'J, but
  /// for a variable that is in two slots of one factor, whose columns count apart.
  [[nodiscard]] std::vector<double> stepped(double damping) const;

 private:
  struct FactorData {
    Factors shape;
    std::string type;
    int width = 0;
    std::vector<std::int32_t> variables;
    std::vector<double> a, b;
    std::vector<int> columns;  // each factor's places in the state
  };

  std::vector<Variables> variables_;
  std::vector<int> first_column_;
  std::vector<FactorData> factors_;
  std::vector<double> start_;
  scenes::Random random_;
};

}  // namespace alidade::test
