#include "host/linear/reduced_system.hpp"

#include <algorithm>

namespace alidade::host {

ReducedSystem::ReducedSystem(Graph& graph, Plan& plan, Linearization& linearization)
    : graph_(&graph),
      plan_(&plan),
      linearization_(&linearization),
      vectors_(device().allocate<double>(std::int64_t{3} * size())),
      direction_(device().allocate<char>(size() * linearization.scalar_size())) {
  for (const Group& group : plan.structure().groups) {
    eliminations_.push_back(prepare(group, static_cast<int>(eliminations_.size())));
  }
}

ReducedSystem::Elimination ReducedSystem::prepare(const Group& group, int part) const {
  Elimination made{&group, part, {}, {}, {}, {}, {}, {}, {}};
  if (group.eliminated != Group::kNone) {
    const std::int32_t count = group.variable_count;
    const std::int32_t width = graph_->variables()[group.eliminated].tangent_size();
    const std::int64_t bytes = linearization_->scalar_size() * count * width;
    made.records =
        device().allocate<double>(std::int64_t{count} * EliminatedBlocks::record_size(width));
    made.weights = device().allocate<char>(bytes);
    made.sums = device().allocate<char>(bytes);
    made.own_damping = device().zeros<float>(count);
    std::vector<Tracks> tracks;
    tracks.reserve(group.factors.size());
    for (const FactorPlan& factors : group.factors) {
      tracks.push_back(factors.tracks(*linearization_));
    }
    made.tracks = device().upload(tracks);
    made.blocks = {count,
                   width,
                   made.records.data(),
                   made.weights.data(),
                   made.sums.data(),
                   made.own_damping.data(),
                   made.tracks.data(),
                   static_cast<std::int32_t>(tracks.size())};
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

/// Makes a group's blocks what elimination leaves of them, unless they still are.
void ReducedSystem::whiten(const Elimination& elimination) {
  if (linearization_->is_reduced(elimination.part)) return;
  linearization_->load(elimination.part);
  if (elimination.group->eliminated == Group::kNone) return;
  for (const FactorPlan& factors : elimination.group->factors) {
    device().run(
        Whiten{linearization_->precision(), elimination.blocks, factors.tracks(*linearization_)});
  }
  linearization_->mark_reduced(elimination.part);
}

void ReducedSystem::reduce_to_diagonal(Damping damping, const Couples* couples, double* matrix) {
  reduce(damping,
         {{plan_->diagonal_blocks(), {}},
          couples != nullptr ? Sums{couples->lists, couples->places} : Sums{}},
         plan_->diagonal_placement(), matrix);
}

void ReducedSystem::reduce(Damping damping, const Placement& placement, double* matrix) {
  reduce(damping, {{plan_->all_blocks(), placement.lists}}, placement, matrix);
}

void ReducedSystem::sum_blocks(int part, const Sums& sums, double* matrix) {
  const auto& [lists, places] = sums;
  for (std::size_t k = 0; k < lists.size(); ++k) {
    if (lists[k].left->part != part) continue;
    SumBlocks job = lists[k].sum(*linearization_);
    job.matrix = places.empty() ? matrix + lists[k].left_slot->set.first_entry : matrix;
    job.places = places.empty() ? nullptr : places[k].data();
    job.right_hand_side = right_hand_side();
    job.diagonal = diagonal();
    device().run(job);
  }
}

void ReducedSystem::reduce(Damping damping, std::initializer_list<Sums> all,
                           const Placement& placement, double* matrix) {
  device().clear(right_hand_side(), std::int64_t{2} * size());
  for (const Elimination& each : eliminations_) {
    linearization_->load(each.part);
    if (each.group->eliminated != Group::kNone) {
      device().run(FactoriseBlocks{linearization_->precision(), each.blocks, damping});
      whiten(each);
    }
    for (const Sums& sums : all) sum_blocks(each.part, sums, matrix);
  }
  for (std::size_t k = 0; k < placement.priors.size(); ++k) {
    const PriorPlan& plan = plan_->structure().priors[k];
    const PriorModel& prior = linearization_->priors()[k];
    const std::int32_t width = prior.prior().columns;
    prior.add_descent(prior.residuals(), plan.reduced_columns.data(), right_hand_side(),
                      diagonal());
    device().run(AddDense{std::int64_t{width} * width, width,
                          static_cast<std::int32_t>(plan.blocks.size()), prior.hessian(),
                          plan.entries.data(), placement.priors[k].data(), matrix});
  }
}

void ReducedSystem::clear_sums(const Elimination& elimination) const {
  const EliminatedBlocks& blocks = elimination.blocks;
  device().zero(blocks.sums, linearization_->scalar_size() * blocks.count * blocks.size);
}

// A track's sum needs every factor table on it. The lesser tables are read twice, before and after
// the largest, which is read once.
void ReducedSystem::multiply(std::int64_t* product, double* plain_product, const PcgState* state) {
  for (const Elimination& each : eliminations_) {
    const std::size_t count = each.products.size();
    if (count > 0) whiten(each);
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
  for (std::size_t k = 0; k < linearization_->priors().size(); ++k) {
    linearization_->priors()[k].add_product(direction(), linearization_->precision(),
                                            plan_->structure().priors[k].reduced_columns.data(),
                                            plain_product);
  }
}

void ReducedSystem::sum_tracks(const Elimination& elimination) {
  clear_sums(elimination);
  for (Multiply job : elimination.products) {
    whiten(elimination);
    job.reads_sums = elimination.products.size() > 1;
    job.writes_sums = true;
    device().run(job);
  }
}

}  // namespace alidade::host
