// Powell's dogleg, in the norm that the diagonal of J'J gives. A rejected step costs no new solve.
#include <algorithm>
#include <cmath>

#include "host/backend/step_rules.hpp"
#include "host/solver/algorithm.hpp"

namespace alidade::host {
namespace {

/// Enough to hold a free gauge, and raised while the matrix is not positive definite.
constexpr double kLeastRegularisation = 1e-13;
constexpr double kNewtonTolerance = 1e-3;

class Dogleg final : public Optimiser {
 public:
  Dogleg(Workspace& work, double cost)
      : work_(&work),
        bends_(work.options().algorithm == Algorithm::kDogleg),
        cost_unit_(std::min(cost, 1.0)),
        newton_(work.graph().device().allocate<double>(work.graph().columns())),
        downhill_(work.graph().device().allocate<double>(work.graph().columns())) {}

  Outcome step(double cost) override {
    Outcome outcome;
    if (!has_path_) {
      find_path(cost);
      outcome.linear_iterations = full_.linear_iterations;
    }
    outcome.damping = regularisation_;
    if (!has_path_) {
      outcome.finite = false;
      regularise(outcome);
      return outcome;
    }

    const double length = write_step();
    Trial trial = full_;
    trial.taken = work_->move_up_to_bounds();
    const bool shortened = trial.taken.has_value();
    if (!shortened && radius_ < newton_length_) trial.taken = work_->predict();
    trial.cost_after = work_->trial_cost();
    outcome.quality = trial.quality();
    outcome.ending = judge(trial);
    if (trial.acceptable()) {
      work_->accept();
      outcome.cost = trial.cost_after;
      has_path_ = false;
      regularisation_ = std::max(regularisation_ / 10, kLeastRegularisation);
    }
    if (!trial.acceptable() || trial.quality() < 0.25) {
      radius_ = length / 2;
    } else if (trial.quality() > 0.75) {
      radius_ = std::max(radius_, 3 * length);
    }
    // What bounds leave of Newton's direction need not lead down; with more damping it does.
    if (!outcome.ending && !trial.acceptable() && shortened && !(trial.taken > 0.0)) {
      regularisation_ = std::max(regularisation_, 1e-5);
      regularise(outcome);
    }
    return outcome;
  }

 private:
  void regularise(Outcome& outcome) {
    has_path_ = false;
    regularisation_ *= 100;
    if (regularisation_ > kStallDamping) outcome.ending = kStalled;
  }

  void find_path(double cost) {
    Device& device = work_->graph().device();
    const std::int32_t size = work_->graph().columns();
    work_->linearize();
    full_ = work_->find_step(cost, {regularisation_, kLeastFloor},
                             {kNewtonTolerance, 0, work_->options().max_linear_iterations});
    const Slope& slope = work_->slope();
    if (bends_) {
      device.run(Precondition{
          size, slope.descent(), slope.diagonal(), {1, kLeastFloor}, downhill_.data()});
      steepness_ = work_->dot(slope.descent(), slope.descent(), kLeastFloor).inverse;
      cauchy_share_ = steepness_ / work_->jacobian().curvature(downhill_.data());
    }
    has_path_ = std::isfinite(full_.predicted());
    device.copy(work_->trial().steps(), size, newton_.data());
    newton_length_ = std::sqrt(full_.sums.step_norm);
    if (!bends_) radius_ = INFINITY;
  }

  /// Writes where the path leaves the trust region, or ends. Returns how far that is.
  double write_step() {
    double along_newton = radius_ < newton_length_ ? radius_ / newton_length_ : 1;
    double along_gradient = 0;
    const double cauchy_length = cauchy_share_ * std::sqrt(steepness_);
    if (bends_ && radius_ < newton_length_ && !(cauchy_length < radius_)) {
      along_newton = 0;
      along_gradient = radius_ / std::sqrt(steepness_);
    } else if (bends_ && radius_ < newton_length_) {
      // |cauchy + t (newton - cauchy)| = radius
      const double inner = cauchy_length * cauchy_length;
      const double across = cauchy_share_ * full_.sums.gain - inner;
      const double leg = full_.sums.step_norm - 2 * across - inner;
      const double room = radius_ * radius_ - inner;
      along_newton = room / (across + std::sqrt(across * across + leg * room));
      along_gradient = (1 - along_newton) * cauchy_share_;
    }
    work_->graph().device().run(Combine{work_->graph().columns(), along_newton, newton_.data(),
                                        along_gradient, bends_ ? downhill_.data() : nullptr,
                                        work_->trial().steps()});
    return std::min(radius_, newton_length_);
  }

  [[nodiscard]] std::optional<Ending> judge(const Trial& trial) const {
    const SolveOptions& options = work_->options();
    const double gain = trial.predicted() * std::max(1.0, regularisation_);
    if (is_at_rounding(trial, gain, cost_unit_)) return kAtRounding;
    if (!trial.cut_off && regularisation_ <= 100 * kLeastRegularisation) {
      if (trial.sums.largest_share <= options.step_tolerance) return kSmallStep;
      if (std::max(gain, trial.cost_before - trial.cost_after) <=
          work_->small_gain(trial.cost_before)) {
        return kSmallGain;
      }
    }
    if (trial.acceptable() || radius_ > kEpsilon * newton_length_) return std::nullopt;
    return gain <= cost_noise(trial) ? kAtRounding : kStalled;
  }

  Workspace* work_;
  bool bends_;
  double cost_unit_;
  Buffer<double> newton_, downhill_;
  bool has_path_ = false;
  Trial full_{};
  double regularisation_ = kLeastRegularisation;
  double radius_ = INFINITY, newton_length_ = 0;
  /// The squared length of `downhill_`, and the multiple of it at which the model is least.
  double steepness_ = 0, cauchy_share_ = 0;
};

}  // namespace

std::unique_ptr<Optimiser> make_dogleg(Workspace& work, double cost) {
  return std::make_unique<Dogleg>(work, cost);
}

}  // namespace alidade::host
