#include "host/linear/reduced_system.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace alidade::host {
namespace {

/// Of a track's mean cost. Two steps that differ by less are not worth comparing.
constexpr double kNegligibleShare = 1e-4;

/// Among a few variables, a wild step shows in the total cost. A curve fit in a narrow valley also
/// took three times the steps with the guard.
bool is_guarded(const EliminatedBlocks& blocks) { return blocks.count >= 100; }

}  // namespace

ReducedSystem::ReducedSystem(Graph& graph, Plan& plan, Linearization& linearization)
    : graph_(&graph),
      plan_(&plan),
      linearization_(&linearization),
      vectors_(device().allocate<double>(std::int64_t{3} * size())),
      direction_(device().allocate<char>(size() * linearization.scalar_size())),
      reports_(device().allocate_report<StepSums>(std::ssize(graph.variables()))),
      trial_squares_(device().allocate_report<double>(std::ssize(plan.structure().groups))) {
  for (const Group& group : plan.structure().groups) eliminations_.push_back(prepare(group));
}

ReducedSystem::Elimination ReducedSystem::prepare(const Group& group) const {
  Elimination made{&group, {}, {}, {}, {}, {}, {}, {}};
  if (group.eliminated != Group::kNone) {
    const VariableSet& set = graph_->variables()[group.eliminated];
    const std::int64_t bytes = set.coordinates() * linearization_->scalar_size();
    made.records = device().allocate<double>(std::int64_t{set.count} *
                                             EliminatedBlocks::record_size(set.size));
    made.weights = device().allocate<char>(bytes);
    made.sums = device().allocate<char>(bytes);
    made.own_damping = device().allocate<float>(set.count);
    device().zero(made.own_damping.data(), set.count * std::int64_t{sizeof(float)});
    std::vector<Tracks> tracks;
    tracks.reserve(group.factors.size());
    for (const FactorPlan& factors : group.factors) {
      tracks.push_back(factors.tracks(*linearization_));
    }
    made.tracks = device().upload<Tracks>(tracks);
    made.blocks = {set.count,           set.size,
                   made.records.data(), made.weights.data(),
                   made.sums.data(),    made.own_damping.data(),
                   made.tracks.data(),  static_cast<std::int32_t>(tracks.size())};
  }
  for (const FactorPlan& factors : group.factors) {
    if (factors.kept.empty()) continue;
    Multiply& job = made.products.emplace_back();
    job.precision = linearization_->precision();
    job.tracks = factors.tracks(*linearization_);
    for (const KeptSlotPlan& slot : factors.kept) {
      job.slots[job.slot_count++] = factors.kept_slot(slot, *linearization_);
    }
    job.direction = direction();
    job.near_columns = near_columns();
    job.columns = size();
    job.track_sums = made.sums.data();
    job.gathers = true;
  }
  return made;
}

std::int32_t ReducedSystem::near_columns() const {
  const std::int64_t room = device().facts().near_bytes / (8 + linearization_->scalar_size());
  for (const KeptSet& set : plan_->structure().kept) {
    if (set.first_column + set.count * set.size > room) return set.first_column;
  }
  return size();
}

Damping ReducedSystem::kept_damping(Damping damping) const {
  if (linearization_->precision() == Precision::kFloat) {
    damping.factor = std::max(damping.factor, kLeastFloatDamping);
  }
  return damping;
}

void ReducedSystem::eliminate(Damping damping) {
  const Precision precision = linearization_->precision();
  for (const Elimination& each : eliminations_) {
    if (each.group->eliminated == Group::kNone) continue;
    device().run(FactoriseBlocks{precision, each.blocks, damping});
    for (const FactorPlan& factors : each.group->factors) {
      device().run(Whiten{precision, each.blocks, factors.tracks(*linearization_)});
    }
  }
  device().zero(right_hand_side(), std::int64_t{2 * sizeof(double)} * size());
}

void ReducedSystem::clear_sums(const Elimination& elimination) const {
  const EliminatedBlocks& blocks = elimination.blocks;
  device().zero(blocks.sums, linearization_->scalar_size() * blocks.count * blocks.size);
}

// A track's sum needs every factor table on it. The lesser tables are read twice, before and after
// the largest, which is read once.
void ReducedSystem::multiply(std::int64_t* product, const PcgState* state) {
  for (const Elimination& each : eliminations_) {
    const std::size_t count = each.products.size();
    if (count > 1) clear_sums(each);
    for (std::size_t pass = 0; pass + 1 < 2 * count; ++pass) {
      Multiply job = each.products[pass % count];
      job.gathers = pass < count;
      job.reads_sums = count > 1;
      job.writes_sums = count > 1 && job.gathers;
      job.product = pass + 1 >= count ? product : nullptr;
      job.state = state;
      device().run(job);
    }
  }
}

void ReducedSystem::back_substitute(Damping damping, double cost, const std::int32_t* failed,
                                    TrialState& trial) {
  const Precision precision = linearization_->precision();
  report_count_ = 0;
  for (const KeptSet& set : plan_->structure().kept) {
    const std::int32_t first = set.first_column;
    device().run(StepKept{precision, set.count * set.size, solution() + first,
                          right_hand_side() + first, diagonal() + first, kept_damping(damping),
                          failed, graph_->variables()[set.id].values.data(), trial.values(set.id),
                          direction_.data() + first * linearization_->scalar_size(),
                          reports_.data() + report_count_++});
  }
  for (const Elimination& each : eliminations_) {
    const alidade_variable_set set = each.group->eliminated;
    if (set == Group::kNone) continue;
    clear_sums(each);
    for (Multiply job : each.products) {
      job.reads_sums = each.products.size() > 1;
      job.writes_sums = true;
      device().run(job);
    }
    device().run(StepEliminated{
        precision, each.blocks, damping,
        is_guarded(each.blocks) ? kNegligibleShare * cost / each.blocks.count : double{INFINITY},
        graph_->variables()[set].values.data(), trial.values(set),
        reports_.data() + report_count_++});
  }
}

void ReducedSystem::evaluate_step(double damping, TrialState& trial) {
  const auto guarded = [](const Elimination& each) { return is_guarded(each.blocks); };
  if (damping < kCautiousDamping && std::ranges::any_of(eliminations_, guarded)) {
    linearization_->evaluate(trial);
    for (const Elimination& each : eliminations_) {
      if (guarded(each)) {
        device().run(TryFullSteps{each.blocks, trial.values(each.group->eliminated)});
      }
    }
  }
  linearization_->evaluate(trial);
  double* report = trial_squares_.data();
  for (const Elimination& each : eliminations_) {
    if (each.group->eliminated != Group::kNone) {
      device().run(ChooseSteps{each.blocks, trial.values(each.group->eliminated), report});
    } else {
      const FactorPlan& factors = each.group->factors.front();
      device().run(SumSquares{linearization_->residuals(factors.id),
                              std::int64_t{factors.count} * factors.rows, report});
    }
    ++report;
  }
}

double ReducedSystem::trial_cost() const {
  const double* squares = trial_squares_.data();
  return std::accumulate(squares, squares + eliminations_.size(), 0.0) / 2;
}

StepSums ReducedSystem::kept_step_sums() const {
  return std::accumulate(reports_.data(), reports_.data() + plan_->structure().kept.size(),
                         StepSums{});
}

StepSums ReducedSystem::step_sums() const {
  return std::accumulate(reports_.data(), reports_.data() + report_count_, StepSums{});
}

}  // namespace alidade::host
