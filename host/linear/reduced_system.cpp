#include "host/linear/reduced_system.hpp"

#include <numeric>

namespace alidade::host {

ReducedSystem::ReducedSystem(Graph& graph, Plan& plan, const Linearization& linearization)
    : graph_(&graph),
      plan_(&plan),
      linearization_(&linearization),
      vectors_(device().allocate<double>(std::int64_t{3} * size())),
      direction_(device().allocate<char>(size() * linearization.scalar_size())),
      reports_(device().allocate_report<StepSums>(std::ssize(graph.variables()))) {
  for (const Group& group : plan.structure().groups) eliminations_.push_back(prepare(group));
}

ReducedSystem::Elimination ReducedSystem::prepare(const Group& group) const {
  Elimination made{&group, {}, {}, {}, {}, {}, {}};
  if (group.eliminated != Group::kNone) {
    const VariableSet& set = graph_->variables()[group.eliminated];
    const std::int64_t bytes = set.coordinates() * linearization_->scalar_size();
    made.factors =
        device().allocate<double>(std::int64_t{set.count} * EliminatedBlocks::factor_size(set.size));
    made.weights = device().allocate<char>(bytes);
    made.sums = device().allocate<char>(bytes);
    made.blocks = {set.count, set.size, made.factors.data(), made.weights.data(), made.sums.data()};
    std::vector<Tracks> tracks;
    for (const FactorPlan& factors : group.factors) tracks.push_back(factors.tracks(*linearization_));
    made.tracks = device().upload<Tracks>(tracks);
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

void ReducedSystem::eliminate(Damping damping) {
  const Precision precision = linearization_->precision();
  for (const Elimination& each : eliminations_) {
    if (each.group->eliminated == Group::kNone) continue;
    device().run(FactoriseBlocks{precision, each.blocks, each.tracks.data(),
                                 static_cast<std::int32_t>(each.group->factors.size()), damping});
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

// A track's sum needs every factor set on it. The lesser sets are read twice, before and after the
// largest, which is read once.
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

void ReducedSystem::back_substitute(Damping damping, const std::int32_t* failed,
                                    TrialState& trial) {
  const Precision precision = linearization_->precision();
  report_count_ = 0;
  for (const KeptSet& set : plan_->structure().kept) {
    const std::int32_t first = set.first_column;
    device().run(StepKept{precision, set.count * set.size, solution() + first,
                          right_hand_side() + first, diagonal() + first, damping, failed,
                          graph_->variables()[set.id].values.data(), trial.values(set.id),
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
    device().run(StepEliminated{precision, each.blocks, graph_->variables()[set].values.data(),
                                trial.values(set), reports_.data() + report_count_++});
  }
}

StepSums ReducedSystem::step_sums() const {
  return std::accumulate(reports_.data(), reports_.data() + report_count_, StepSums{});
}

}  // namespace alidade::host
