#pragma once

#include <cstdint>
#include <optional>

#include <alidade/solve.h>

#include "host/linear/linear_solver.hpp"
#include "host/solver/solve_options.hpp"

namespace alidade::host {

/// A step that has been tried.
struct Trial {
  double cost_before, cost_after;
  double damping;
  LinearResult linear;

  /// The fall that the linear model predicts. This form holds for every iterate of the conjugate
  /// gradients as for the exact solution, and has no cancellation.
  [[nodiscard]] double predicted() const {
    return (linear.sums.gain + damping * linear.sums.step_norm) / 2;
  }
  [[nodiscard]] double quality() const { return (cost_before - cost_after) / predicted(); }
  [[nodiscard]] bool acceptable() const { return predicted() > 0 && quality() > 1e-3; }
};

struct Ending {
  alidade_termination termination;
  const char* reason;
};

/// Decides, from each step tried, how the next is damped, how accurately it is solved, and when to
/// stop.
class StepControl {
 public:
  explicit StepControl(const SolveOptions& options);

  [[nodiscard]] double damping() const { return damping_; }
  [[nodiscard]] double linear_tolerance() const;

  /// Takes a step's outcome, and returns why to stop if that is due.
  std::optional<Ending> judge(const Trial& trial);

  /// Float Jacobians allow less of a fall in the damping than double ones.
  void set_precision(Precision precision);
  /// Whether it is the precision that now holds the solve back.
  [[nodiscard]] bool wants_double() const { return wants_double_; }

 private:
  std::optional<Ending> judge_convergence(const Trial& trial);
  void update_damping(const Trial& trial);

  const SolveOptions* options_;
  double damping_;
  double least_damping_ = 0;
  double growth_ = 2;
  int small_steps_ = 0;
  bool wants_double_ = false;
};

}  // namespace alidade::host
