#include "host/solver/step_control.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace alidade::host {
namespace {

/// For ordinary steps. A tolerance of 0.3 was no faster on the benchmark's scenes, and less even
/// between seeds.
constexpr double kOrdinaryTolerance = 0.1;
/// An ordinary solve is cut off here, as a fresh linearization then gains more. Where that keeps
/// happening, the problem needs longer solves, and the limit doubles every few times.
constexpr std::int64_t kOrdinaryIterations = 500;
constexpr int kCutsBeforeDoubling = 4;
/// For the step that checks whether a small one meant convergence.
constexpr double kCheckingTolerance = 0.01;

/// Steps that the float floor may hold back before the cure is worth twice the memory.
constexpr int kPatienceAtFloor = 3;
/// A step that multiplies the cost by this much has leapt along a column that all but vanishes,
/// which damping by the diagonal cannot restrain. The floor then rises to a residual's mean cost.
constexpr double kLeap = 1e6;

}  // namespace

// The floor is in the residuals' units, so that small weights do not make it a heavy damping.
void StepControl::start(double cost, std::int64_t residual_count) {
  cost_unit_ = std::min(cost, 1.0);
  residual_count_ = static_cast<double>(residual_count + 1);
  floor_ = first_floor_ = std::clamp(2e-6 * cost / residual_count_, kLeastFloor, 1e-6);
}

// That unit is the largest column's, so the damping must be able to fall below the smallest's.
void StepControl::damp_by_identity(double unit) {
  by_identity_ = true;
  floor_ = unit;
  least_damping_ = kLeastDamping * kLeastDamping;
}

Accuracy StepControl::accuracy() const {
  const std::int32_t most = options_->max_linear_iterations;
  // The gradients' gains can pause for as long as the longest solve so far has taken.
  if (small_gain_) return {kCheckingTolerance, std::min(longest_solve_, most), most};
  const std::int64_t limit = kOrdinaryIterations
                             << std::min(cut_off_solves_ / kCutsBeforeDoubling, 20);
  const auto allowed = static_cast<std::int32_t>(std::min<std::int64_t>(limit, most));
  return {kOrdinaryTolerance, std::min(plateau_, allowed), allowed};
}

void StepControl::start_afresh() {
  damping_ = std::min(damping_, options_->initial_damping);
  least_damping_ = kLeastDamping;
  growth_ = 2;
  small_gain_.reset();
}

std::optional<Ending> StepControl::judge(const Trial& trial, double negligible) {
  negligible_ = negligible;
  longest_solve_ = std::max(longest_solve_, trial.linear_iterations);
  if (trial.cut_off) ++cut_off_solves_;
  std::optional<Ending> ending = test_convergence(trial);
  if (ending && trial.sums.floored && floor_ > kLeastFloor && !floor_is_needed_) {
    probing_floor_ = true;
    ending.reset();
  }
  steps_at_floor_ = trial.kept_at_floor && is_held_back(trial) ? steps_at_floor_ + 1 : 0;
  needs_double_ =
      !std::isfinite(trial.predicted()) || steps_at_floor_ >= (ending ? 1 : kPatienceAtFloor);
  const bool within_noise = trial.predicted() * damping_ <= cost_noise(trial);
  if (!by_identity_) update_floor(trial);
  update_damping(trial);
  if (ending || damping_ <= kStallDamping) return ending;
  if (within_noise) return kAtRounding;
  needs_double_ = true;
  return kStalled;
}

/// Whether the step went as predicted, and mostly along directions with less curvature than
/// damping. The last condition leaves out a free gauge, along which a step is only noise.
bool StepControl::is_held_back(const Trial& trial) const {
  return !trial.cut_off && trial.acceptable() && trial.quality() > 0.75 &&
         trial.kept_damped > trial.predicted() / 2 && trial.kept_damped > 1e-3 * negligible_;
}

std::optional<Ending> StepControl::test_convergence(const Trial& trial) {
  // Heavy damping shrinks any step; this is about what it would have gained with a damping of 1.
  const double gain = trial.predicted() * std::max(1.0, damping_);
  const std::optional<double> earlier_gain = std::exchange(small_gain_, std::nullopt);
  if (!std::isfinite(gain)) return std::nullopt;

  if (is_at_rounding(trial, gain, cost_unit_)) return kAtRounding;
  if (damping_ <= 1 && !trial.cut_off && trial.sums.largest_share <= options_->step_tolerance) {
    return kSmallStep;
  }
  if (std::max(gain, trial.cost_before - trial.cost_after) > negligible_) {
    if (earlier_gain && !trial.cut_off) plateau_ = trial.linear_iterations;
    return std::nullopt;
  }
  small_gain_ = gain;
  const bool can_fall = !trial.kept_at_floor && damping_ > least_damping_;
  const bool confirmed = earlier_gain && !trial.cut_off && gain <= 2 * *earlier_gain;
  const bool undamped = trial.exact && trial.sums.damped < gain / 10;
  if ((confirmed || undamped) && !(can_fall && is_held_back(trial))) {
    return kSmallGain;
  }
  return std::nullopt;
}

/// A column may be small because it vanishes here, or because of its units. The floor holds the
/// first kind, and fades while steps succeed so as not to hold the second.
void StepControl::update_floor(const Trial& trial) {
  floor_is_needed_ = floor_is_needed_ || (probing_floor_ && !trial.acceptable() &&
                                          trial.predicted() > cost_noise(trial));
  const bool falls = trial.acceptable() || (probing_floor_ && !floor_is_needed_);
  const bool leapt =
      std::isfinite(trial.predicted()) && !(trial.cost_after < kLeap * trial.cost_before);
  floor_ = leapt && !falls ? std::max(floor_, trial.cost_before / residual_count_)
                           : std::clamp(floor_ * (falls ? 1e-2 : 1e4), kLeastFloor,
                                        std::max(floor_, first_floor_));
}

void StepControl::update_damping(const Trial& trial) {
  if (trial.acceptable()) {
    damping_ *= damping_fall(trial.quality());
    damping_ = std::max(damping_, least_damping_);
    growth_ = 2;
    return;
  }
  if (trial.kept_at_floor) damping_ = ReducedSystem::kLeastFloatDamping;
  // A damping far below the curvature along the step would have to grow many times to change it.
  const double curvature = (trial.sums.gain - trial.sums.damped) / trial.sums.step_norm;
  if (std::isnan(trial.sums.gain)) least_damping_ = std::min(10 * damping_, 1e-9);
  damping_ = std::max(growth_ * damping_,
                      std::isfinite(curvature) ? std::min(curvature / 4, 1e3 * damping_) : 0.0);
  damping_ = std::max(damping_, least_damping_);
  growth_ *= 2;
}

}  // namespace alidade::host
