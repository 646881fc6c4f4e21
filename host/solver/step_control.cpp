#include "host/solver/step_control.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace alidade::host {
namespace {

/// For ordinary steps; 0.3 was no faster on the benchmark's scenes, and less even between seeds.
constexpr double kLinearTolerance = 0.1;
/// For the step that checks whether a small one meant convergence.
constexpr double kCheckingTolerance = 0.01;

constexpr double kFastestFall = 0.1;
constexpr double kStallDamping = 1e10;
/// Steps that the float floor may hold back before the cure is worth twice the memory.
constexpr int kPatienceAtFloor = 3;

/// How far rounding the state and the residuals can move the cost.
double cost_noise(const Trial& trial) {
  return 8 * std::numeric_limits<double>::epsilon() *
         (trial.cost_before + std::sqrt(trial.cost_before) * std::sqrt(trial.sums.state_norm));
}

}  // namespace

double StepControl::linear_tolerance() const {
  return small_gain_ ? kCheckingTolerance : kLinearTolerance;
}

void StepControl::start_afresh() {
  damping_ = std::min(damping_, options_->initial_damping);
  least_damping_ = kLeastDamping;
  growth_ = 2;
  small_gain_.reset();
}

std::optional<Ending> StepControl::judge(const Trial& trial) {
  std::optional<Ending> ending = test_convergence(trial);
  steps_at_floor_ = trial.kept_at_floor && is_held_back(trial) ? steps_at_floor_ + 1 : 0;
  needs_double_ =
      !std::isfinite(trial.predicted()) || steps_at_floor_ >= (ending ? 1 : kPatienceAtFloor);
  update_damping(trial);
  if (!ending && damping_ > kStallDamping) {
    needs_double_ = true;
    ending = {ALIDADE_STALLED, "no step lowers the cost; check the factors' derivatives"};
  }
  return ending;
}

/// Whether the step went as predicted, and mostly along directions with less curvature than
/// damping. The last condition leaves out a free gauge, along which a step is only noise.
bool StepControl::is_held_back(const Trial& trial) const {
  return !trial.cut_off && trial.acceptable() && trial.quality() > 0.75 &&
         trial.kept_damped > trial.predicted() / 2 &&
         trial.kept_damped > 1e-3 * options_->cost_tolerance * trial.cost_before;
}

std::optional<Ending> StepControl::test_convergence(const Trial& trial) {
  // Heavy damping shrinks any step; this is about what it would have gained with a damping of 1.
  const double gain = trial.predicted() * std::max(1.0, damping_);
  const std::optional<double> earlier_gain = std::exchange(small_gain_, std::nullopt);
  if (!std::isfinite(gain)) return std::nullopt;

  if (!trial.acceptable() && gain <= cost_noise(trial)) {
    return Ending{ALIDADE_CONVERGED, "what is left to gain is below the rounding of the cost"};
  }
  if (damping_ <= 1 && std::sqrt(trial.sums.step_norm) <=
                           options_->step_tolerance * std::sqrt(trial.sums.state_norm)) {
    return Ending{ALIDADE_CONVERGED, "the step is below step_tolerance"};
  }
  if (std::max(gain, trial.cost_before - trial.cost_after) >
      options_->cost_tolerance * trial.cost_before) {
    return std::nullopt;
  }
  small_gain_ = gain;
  const bool can_fall = !trial.kept_at_floor && damping_ > least_damping_;
  const bool confirmed = earlier_gain && gain <= 2 * *earlier_gain;
  const bool undamped = trial.exact && trial.sums.damped < gain / 10;
  if ((confirmed || undamped) && !(can_fall && is_held_back(trial))) {
    return Ending{ALIDADE_CONVERGED, "the change in cost is below cost_tolerance"};
  }
  return std::nullopt;
}

// Nielsen's rule, with a faster fall.
void StepControl::update_damping(const Trial& trial) {
  if (trial.acceptable()) {
    damping_ *= std::max(kFastestFall, 1 - std::pow(2 * trial.quality() - 1, 3));
    damping_ = std::max(damping_, least_damping_);
    growth_ = 2;
    return;
  }
  // A damping far below the curvature along the step would have to grow many times to change it.
  const double curvature = (trial.sums.gain - trial.sums.damped) / trial.sums.step_norm;
  if (std::isnan(trial.sums.gain)) least_damping_ = std::min(10 * damping_, 1e-9);
  damping_ = std::max(growth_ * damping_,
                      std::isfinite(curvature) ? std::min(curvature / 4, 1e3 * damping_) : 0.0);
  damping_ = std::max(damping_, least_damping_);
  growth_ *= 2;
}

}  // namespace alidade::host
