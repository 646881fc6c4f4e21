// A graph beside its reference. Each change is made to both, with numbers drawn at random.
#pragma once

#include "tests/support/dense_model.hpp"

namespace alidade::test {

class MirroredGraph : public AffineGraph {
 public:
  enum class Form : std::uint8_t { kSquare, kTriangle, kDiagonal, kScalar };
  enum class Definiteness : std::uint8_t { kPositive, kSemi, kIndefinite };

  MirroredGraph(Context& context, AffineGraph problem);

  /// Adds to the graph the factor sets that have been drawn since.
  void add_drawn();
  /// Checks that they take the lowest free numbers.
  Graph::Numbers append(alidade_variable_set set, int count);

  /// Checks the count of indefinite matrices.
  void set_information(alidade_factor_set set, Form form, Definiteness definiteness, bool shared);
  void set_loss(alidade_factor_set set, const std::string& loss, double scale);
  /// They repeat over the factors.
  void set_levels(alidade_factor_set set, const Graph::Numbers& levels);
  void write_constants(alidade_factor_set set);
  /// Each coordinate, or each whole variable, with that probability. The others are freed.
  void fix(alidade_variable_set set, double share, bool whole);
  /// A box about the origin for each variable, with some sides open.
  void bound(alidade_variable_set set, double reach);

  void remove_factors(alidade_factor_set set, const Graph::Numbers& which);
  void remove_variables(alidade_variable_set set, const Graph::Numbers& which);
  /// Checks the prior's number and its rank.
  void marginalise(const std::vector<Variable>& removed);

  /// Any one of the changes above but bounds. Losses are convex.
  void change_at_random();
  /// Weighs, selects, fixes and removes all over. The sets from `spared` on keep their factors.
  void complicate(alidade_factor_set spared);

  void restart() { write_state(graph, start()); }

  Graph graph;

 private:
  /// From 0 to `count`, each with that probability.
  Graph::Numbers some(std::size_t count, double share);
  void weigh_at_random(alidade_factor_set set, int kind);
  /// Of the reference alone. Returns the prior's set, or -1.
  alidade_factor_set drop(const std::vector<Variable>& removed, bool marginalises);

  std::size_t added_;
};

/// So many separate variables of size 20, each in a box and in a narrow valley that is askew to it.
MirroredGraph valleys_in_boxes(Context& context, int count, std::uint64_t seed);

}  // namespace alidade::test
