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
    Outcome outcome{std::nullopt,    control_.judge(trial),   damping.factor,
                    trial.quality(), trial.linear_iterations, std::isfinite(trial.predicted())};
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
  Trial try_step(double cost, Damping damping) {
    LinearSolver& solver = work_->solver();
    if (!work_->graph().bounded()) {
      return solver.try_step(cost, damping, control_.accuracy(), work_->trial());
    }
    Trial trial = work_->find_step(cost, damping, control_.accuracy());
    if (work_->move()) trial.taken = work_->predict();
    trial.cost_after = work_->trial_cost();
    return trial;
  }

  Workspace* work_;
  StepControl control_;
};

}  // namespace

std::unique_ptr<Optimiser> make_levenberg_marquardt(Workspace& work, double cost, double damping) {
  return std::make_unique<LevenbergMarquardt>(work, cost, damping);
}

}  // namespace alidade::host
