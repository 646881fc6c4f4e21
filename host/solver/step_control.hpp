#pragma once

#include <cstdint>
#include <optional>

#include "host/backend/step_rules.hpp"
#include "host/solver/endings.hpp"
#include "host/solver/solve_options.hpp"

namespace alidade::host {

/// Decides, from each step tried, how the next is damped, how accurately it is solved, and when to
/// stop. A step can be small because it was solved loosely or damped hard, so a small step alone is
/// not taken for convergence.
class StepControl {
 public:
  StepControl(const SolveOptions& options, double damping)
      : options_(&options), damping_(damping) {}

  void start(double cost, std::int64_t residual_count);
  /// From now on D is the identity times `unit`.
  void damp_by_identity(double unit);

  [[nodiscard]] Damping damping() const { return {damping_, floor_, by_identity_}; }
  [[nodiscard]] Accuracy accuracy() const;

  /// Takes the outcome of a step with damping(), and returns why to stop if that is due. A gain up
  /// to `negligible` is small.
  std::optional<Ending> judge(const Trial& trial, double negligible);

  /// Whether the last step showed what float Jacobians can cause: no solution, a stall, or a
  /// direction too weak for the damping that they need.
  [[nodiscard]] bool needs_double() const { return needs_double_; }
  /// Forgets what the steps in another precision have shown.
  void start_afresh();

 private:
  [[nodiscard]] bool is_held_back(const Trial& trial) const;
  std::optional<Ending> test_convergence(const Trial& trial);
  void update_damping(const Trial& trial);
  void update_floor(const Trial& trial);

  const SolveOptions* options_;
  double damping_;
  double least_damping_ = kLeastDamping;
  double growth_ = 2;
  double floor_ = 0, first_floor_ = 0, residual_count_ = 1;
  /// A verdict was put off to see what a lower floor gains; and that led to a rejected step.
  bool probing_floor_ = false, floor_is_needed_ = false;
  /// The starting cost, or 1 if that is less: what a cost is called tiny against.
  double cost_unit_ = 1;
  double negligible_ = 0;
  /// What the last step predicted, if it was a small one.
  std::optional<double> small_gain_;
  int steps_at_floor_ = 0;
  std::int32_t longest_solve_ = 0;
  /// The length of a checking solve that found what shorter ones had missed. Later ones are as
  /// long.
  std::int32_t plateau_ = 0;
  int cut_off_solves_ = 0;
  bool needs_double_ = false;
  bool by_identity_ = false;
};

}  // namespace alidade::host
