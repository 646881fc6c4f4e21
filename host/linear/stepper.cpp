#include "host/linear/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/graph/cost.hpp"

namespace alidade::host {
namespace {

/// Of a track's mean cost. Two steps that differ by less are not worth comparing.
constexpr double kNegligibleShare = 1e-4;
/// Among a few variables, a wild step shows in the total cost. A curve fit in a narrow valley also
/// took three times the steps with the guard.
constexpr std::int32_t kLeastGuarded = 100;

}  // namespace

Stepper::Stepper(ReducedSystem& system)
    : system_(&system),
      reports_(system.device().allocate_report<StepSums>(std::ssize(system.graph().variables()) +
                                                         std::ssize(system.eliminations()))) {}

Moved Stepper::moved(alidade_variable_set set, std::int64_t first, bool at_once,
                     State& trial) const {
  const VariableSet& variables = system_->graph().variables()[set];
  const bool adds = at_once && variables.type() == nullptr;
  return {variables.values() + first * variables.size(), variables.size(),
          variables.additive_size(), adds,
          (adds ? trial.own(set) : trial.steps(set)) + first * variables.tangent_size()};
}

double* Stepper::target(const Elimination& each, State& trial) const {
  return moved(each.group->eliminated, each.group->first_variable, true, trial).to;
}

bool Stepper::is_guarded(const Elimination& each, Damping damping) const {
  return each.group->eliminated != Group::kNone && !damping.uniform &&
         damping.factor < kCautiousDamping &&
         system_->graph().variables()[each.group->eliminated].count() >= kLeastGuarded;
}

void Stepper::back_substitute(Damping damping, const std::int32_t* failed,
                              std::optional<double> cost, State& trial) {
  Device& device = system_->device();
  const Precision precision = system_->linearization().precision();
  report_count_ = 0;
  for (const KeptSet& set : system_->plan().structure().kept) {
    const std::int32_t first = set.first_column;
    device.run(StepKept{
        precision, set.count, set.size, system_->solution() + first,
        system_->right_hand_side() + first, system_->diagonal() + first,
        system_->kept_damping(damping), failed, moved(set.id, 0, cost.has_value(), trial),
        system_->direction() + first * size_of(precision), reports_.data() + report_count_++});
  }
  for (const Elimination& each : system_->eliminations()) {
    const alidade_variable_set set = each.group->eliminated;
    if (set == Group::kNone) continue;
    system_->sum_tracks(each);
    const double least_difference =
        cost && is_guarded(each, damping)
            ? kNegligibleShare * *cost / system_->graph().variables()[set].count()
            : double{INFINITY};
    device.run(StepEliminated{precision, each.blocks, damping, least_difference,
                              moved(set, each.group->first_variable, cost.has_value(), trial),
                              reports_.data() + report_count_++});
  }
}

void Stepper::write_step(Damping damping, const std::int32_t* failed, State& trial) {
  back_substitute(damping, failed, std::nullopt, trial);
}

void Stepper::move_manifolds(State& trial, bool kept_too) const {
  const Structure& structure = system_->plan().structure();
  for (const alidade_variable_set set : structure.moved) {
    if (system_->graph().variables()[set].type() != nullptr &&
        (kept_too || structure.find_kept(set) == nullptr)) {
      trial.move(set, State(system_->graph()));
    }
  }
}

double Stepper::take_step(Damping damping, const std::int32_t* failed, double cost, State& trial) {
  Device& device = system_->device();
  Linearization& linearization = system_->linearization();
  back_substitute(damping, failed, cost, trial);
  move_manifolds(trial, true);
  for (const Elimination& each : system_->eliminations()) {
    if (!is_guarded(each, damping)) continue;
    linearization.evaluate(each.part, trial);
    device.run(TryFullSteps{each.blocks, target(each, trial)});
  }
  move_manifolds(trial, false);

  SquareSum squares(device,
                    std::ssize(system_->eliminations()) + std::ssize(linearization.priors()));
  for (const Elimination& each : system_->eliminations()) {
    linearization.evaluate(each.part, trial);
    if (each.group->eliminated != Group::kNone) {
      device.run(ChooseSteps{each.blocks, target(each, trial), squares.next()});
    } else {
      squares.add(linearization.blocks(each.part, 0).residuals,
                  each.group->factors.front().range.residual_count());
    }
  }
  move_manifolds(trial, false);
  for (const Prior& prior : system_->graph().priors()) {
    squares.add(evaluate_prior(system_->graph(), prior, trial).data(), prior.rows);
  }
  return squares.total() / 2;
}

StepSums Stepper::kept_sums() const {
  return std::accumulate(reports_.data(), reports_.data() + system_->plan().structure().kept.size(),
                         StepSums{});
}

StepSums Stepper::sums() const {
  return std::accumulate(reports_.data(), reports_.data() + report_count_, StepSums{});
}

}  // namespace alidade::host
