#pragma once

#include <array>
#include <vector>

#include "host/graph/state.hpp"

namespace alidade::host {

/// Where a range's residuals are, and its Jacobians by each slot's step.
struct Blocks {
  double* residuals = nullptr;
  std::array<void*, ALIDADE_MAX_SLOTS> jacobians{};
};

/// Each slot's values.
using SlotValues = std::array<const double*, ALIDADE_MAX_SLOTS>;

constexpr std::int64_t size_of(Precision precision) {
  return precision == Precision::kFloat ? 4 : 8;
}

/// Calls the factors' plugins, and weighs what they write so that the rest is plain least squares.
/// Calls only queue their work.
class Evaluator {
 public:
  struct Settings {
    std::int32_t level = 0;
    Precision precision = Precision::kDouble;
    /// What plugins may compute float Jacobians in.
    Precision derivatives = Precision::kDouble;
    /// Without it, information and losses are left out, and only levels and masks apply.
    bool weighs = true;
    /// Makes J'J and its diagonal just what model.h says. A solve needs that of neither: it gains
    /// from a loss's curvature, and may count a variable in two slots of one factor apart.
    bool literal = false;
  };

  Evaluator(Graph& graph, Settings settings);

  /// The residuals' squares sum to twice the cost.
  void evaluate(const FactorRange& range, const State& state, double* residuals) const;
  void linearize(const FactorRange& range, const State& state, const Blocks& blocks) const;
  /// Weighs `column`, of doubles, as linearize() would a Jacobian.
  void weigh_column(const FactorRange& range, const State& state, double* column) const;
  /// What the plugin gives, by each slot's step. `counts` has the length of each list of values;
  /// without it there are no Jacobians.
  void call(const FactorRange& range, const SlotValues& values, const std::int32_t* counts,
            const Blocks& blocks) const;
  [[nodiscard]] static SlotValues values_for(const FactorRange& range, const State& state);

  /// The coordinates whose columns are cleared: at first, those that are fixed.
  [[nodiscard]] const std::uint8_t* held(alidade_variable_set set) const { return held_[set]; }
  void hold(alidade_variable_set set, const std::uint8_t* flags) { held_[set] = flags; }
  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Graph& graph() const { return *graph_; }

 private:
  /// Returns what the losses leave for the Jacobians, if there are any.
  Buffer<double> weigh_residuals(const FactorRange& range, double* residuals, LossForm form) const;
  void weigh(const FactorRange& range, double* residuals, WeighJacobians job) const;
  [[nodiscard]] bool changes_rows(const FactorRange& range) const;

  Graph* graph_;
  Settings settings_;
  std::vector<const std::uint8_t*> held_;
};

}  // namespace alidade::host
