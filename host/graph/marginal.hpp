#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "host/graph/evaluator.hpp"

namespace alidade::host {

class Quadratic;

/// Gathers factors at the graph's state, and leaves what they know of the variables that stay.
class Marginal {
 public:
  /// `removed` has a flag for each variable of each set, or none for a set that loses nothing.
  /// Their coordinates that are fixed or on a bound are taken as known, and with `holds_the_rest`
  /// the other variables' fixed ones too.
  Marginal(Graph& graph, const std::vector<std::vector<std::uint8_t>>& removed,
           bool holds_the_rest);
  Marginal(const Marginal&) = delete;
  Marginal& operator=(const Marginal&) = delete;
  ~Marginal();

  [[nodiscard]] bool touches(const Prior& prior) const;
  void add(const FactorRange& range);
  void add(const Prior& prior);
  /// Nothing if nothing is known.
  std::optional<Prior> finish();

 private:
  using Variable = std::pair<alidade_variable_set, std::int32_t>;

  [[nodiscard]] bool is_removed(Variable variable) const;
  int block_of(Variable variable);
  [[nodiscard]] std::vector<std::uint8_t> known_coordinates(alidade_variable_set id,
                                                            bool holds_the_rest) const;

  Graph* graph_;
  const std::vector<std::vector<std::uint8_t>>* removed_;
  Evaluator evaluator_;
  std::vector<Buffer<std::uint8_t>> held_;
  std::map<Variable, int> blocks_;
  std::unique_ptr<Quadratic> quadratic_;
};

}  // namespace alidade::host
