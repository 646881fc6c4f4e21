#include <cmath>

#include "host/solver/algorithm.hpp"
#include "host/solver/step_control.hpp"

namespace alidade::host {
namespace {

class LevenbergMarquardt final : public Optimiser {
 public:
  LevenbergMarquardt(Workspace& work, double cost, double damping)
      : work_(&work), control_(work.options(), damping) {
    control_.start(cost, work.residual_count());
    if (work.options().damps_by_identity) {
      const double* descent = work.slope().descent();
      control_.damp_by_identity(work.dot(descent, descent, kLeastFloor).largest_weight);
    }
  }

  Outcome step(double cost) override {
    work_->linearize();
    const Damping damping = control_.damping();
    const Trial trial = try_step(cost, damping);
    Outcome outcome{std::nullopt,
                    control_.judge(trial, work_->small_gain(cost)),
                    damping.factor,
                    trial.quality(),
                    trial.linear_iterations,
                    std::isfinite(trial.predicted())};
    if (trial.acceptable()) {
      work_->accept();
      outcome.cost = trial.cost_after;
    }
    if (control_.needs_double() && work_->promote()) {
      control_.start_afresh();
      outcome.ending.reset();
      outcome.finite = true;
    }
    return outcome;
  }

 private:
  static constexpr double kPoorQuality = 0.5;

  /// A long, straight step in a pose graph stretches its stiff edges, and may raise the cost though
  /// it has come the right way. One more step relaxes them, where damping would creep round the
  /// bend.
  [[nodiscard]] bool deserves_second_step(const Trial& trial) const {
    return second_chances_ > 0 && trial.exact && !work_->eliminates() &&
           std::isfinite(trial.cost_after) && trial.quality() < kPoorQuality &&
           trial.predicted() > work_->small_gain(trial.cost_before) &&
           trial.predicted() > cost_noise(trial);
  }

  Trial try_step(double cost, Damping damping) {
    LinearSolver& solver = work_->solver();
    if (!work_->graph().bounded()) {
      Trial trial = solver.try_step(cost, damping, control_.accuracy(), work_->trial());
      if (deserves_second_step(trial)) {
        trial.cost_after = work_->step_on(trial.cost_after, damping, control_.accuracy());
        if (trial.quality() < kPoorQuality) --second_chances_;
      }
      return trial;
    }
    Trial trial = work_->find_step(cost, damping, control_.accuracy());
    trial.taken = work_->move_up_to_bounds();
    trial.cost_after = work_->trial_cost();
    return trial;
  }

  Workspace* work_;
  StepControl control_;
  int second_chances_ = 3;
};

}  // namespace

std::unique_ptr<Optimiser> make_levenberg_marquardt(Workspace& work, double cost, double damping) {
  return std::make_unique<LevenbergMarquardt>(work, cost, damping);
}

}  // namespace alidade::host
