#include "host/solver/step_control.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace alidade::host {
namespace {
double env(const char* n, double d) { const char* v = getenv(n); return v ? atof(v) : d; }
}  // namespace

StepControl::StepControl(const SolveOptions& options)
    : options_(&options), damping_(options.initial_damping) {}

double StepControl::linear_tolerance() const { return small_steps_ > 0 ? env("TIGHT", 0.01) : env("ETA", 0.1); }

void StepControl::set_precision(Precision precision) {
  least_damping_ = precision == Precision::kFloat ? env("FLOOR", 1e-9) : 1e-15;
  damping_ = std::max(damping_, least_damping_);
}

std::optional<Ending> StepControl::judge(const Trial& trial) {
  auto ending = judge_convergence(trial);
  update_damping(trial);
  return ending;
}

std::optional<Ending> StepControl::judge_convergence(const Trial& trial) {
  const double small = options_->cost_tolerance * trial.cost_before;
  small_steps_ = trial.predicted() <= small ? small_steps_ + 1 : 0;
  if (small_steps_ >= 2) return Ending{ALIDADE_CONVERGED, "small"};
  return std::nullopt;
}

void StepControl::update_damping(const Trial& trial) {
  if (trial.acceptable()) {
    damping_ *= std::max(env("SHRINK", 0.1), 1 - std::pow(2 * trial.quality() - 1, 3));
    damping_ = std::max(damping_, least_damping_);
    growth_ = env("GROW", 2);
  } else {
    damping_ *= growth_;
    growth_ *= 2;
  }
}

}  // namespace alidade::host
