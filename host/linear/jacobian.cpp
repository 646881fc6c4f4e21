#include "host/linear/jacobian.hpp"

#include "host/graph/cost.hpp"

namespace alidade::host {
namespace {

std::vector<int> moving_slots(const FactorPlan& factors) {
  std::vector<int> slots;
  slots.reserve(factors.kept.size() + 1);
  for (const KeptSlotPlan& kept : factors.kept) slots.push_back(kept.slot);
  if (factors.eliminated_slot >= 0) slots.push_back(factors.eliminated_slot);
  return slots;
}

}  // namespace

KeptSlot Jacobian::slot_of(const FactorPlan& factors, int slot) const {
  const TableSlot& which = factors.range.shape().slots[slot];
  return {which.tangent_size, graph_->first_column(which.set), factors.range.indices[slot],
          linearization_->blocks(factors.part, factors.place).jacobians[slot]};
}

void Jacobian::for_each_range(const std::function<void(const FactorPlan&)>& visit) const {
  for (const Group& group : plan_->structure().groups) {
    for (const FactorPlan& factors : group.factors) {
      linearization_->load(factors.part);
      visit(factors);
    }
  }
}

void Jacobian::add_descent(const FactorPlan& factors, double* rows, double* descent,
                           double* diagonal) const {
  Tracks tracks = factors.tracks(*linearization_);
  tracks.residuals = rows;
  for (const BlockList& list : plan_->diagonal_blocks()) {
    if (list.left != &factors) continue;
    SumBlocks job = list.sum(*linearization_);
    job.left_tracks = job.right_tracks = {
        tracks.factor_count, tracks.rows, 0, 0, rows, nullptr, nullptr, nullptr};
    job.left = job.right = slot_of(factors, list.left_slot->slot);
    job.right_hand_side = descent;
    job.diagonal = diagonal;
    graph_->device().run(job);
  }
  if (factors.eliminated_slot < 0) return;
  const std::int64_t first = slot_of(factors, factors.eliminated_slot).first_column +
                             std::int64_t{factors.first_variable} * tracks.size;
  graph_->device().run(SumTracks{linearization_->precision(),
                                 plan_->structure().groups[factors.part].variable_count, tracks,
                                 descent + first, diagonal + first});
}

void Jacobian::find_descent(double* descent, double* diagonal) const {
  graph_->device().clear(descent, graph_->columns());
  graph_->device().clear(diagonal, graph_->columns());
  for_each_range([&](const FactorPlan& factors) {
    add_descent(factors, factors.tracks(*linearization_).residuals, descent, diagonal);
  });
  for (std::size_t k = 0; k < linearization_->priors().size(); ++k) {
    const PriorModel& prior = linearization_->priors()[k];
    prior.add_descent(prior.residuals(), plan_->structure().priors[k].step_columns.data(), descent,
                      diagonal);
  }
}

void Jacobian::apply(const FactorPlan& factors, const double* x, double* image,
                     double* report) const {
  FactorBlocks blocks{linearization_->precision(), factors.range.count, factors.rows(), 0, {}};
  for (const int slot : moving_slots(factors))
    blocks.slots[blocks.slot_count++] = slot_of(factors, slot);
  graph_->device().run(ApplyJacobian{blocks, x, image, report});
}

double Jacobian::curvature(const double* x) const {
  std::int64_t count = std::ssize(linearization_->priors());
  for (const Group& group : plan_->structure().groups) count += std::ssize(group.factors);
  SquareSum squares(graph_->device(), count);
  for_each_range([&](const FactorPlan& factors) { apply(factors, x, nullptr, squares.next()); });
  for (std::size_t k = 0; k < linearization_->priors().size(); ++k) {
    const PriorModel& prior = linearization_->priors()[k];
    const auto image = graph_->device().zeros<double>(prior.prior().rows);
    prior.add_image(x, plan_->structure().priors[k].step_columns.data(), image.data());
    squares.add(image.data(), prior.prior().rows);
  }
  return squares.total();
}

void Jacobian::add_blocks(const FactorPlan& factors, alidade_variable_set row_set,
                          alidade_variable_set column_set, SumChosenBlocks job) const {
  const std::vector<TableSlot>& slots = factors.range.shape().slots;
  job.precision = linearization_->precision();
  job.rows = factors.rows();
  const auto add_with_each = [&](int left) {
    if (slots[left].set != row_set) return;
    job.left = slot_of(factors, left);
    for (const int right : moving_slots(factors)) {
      job.right = slot_of(factors, right);
      if (slots[right].set == column_set) graph_->device().run(job);
    }
  };
  for (const BlockList& list : plan_->diagonal_blocks()) {
    if (list.left != &factors) continue;
    job.starts = list.starts.data();
    job.order = list.left_factors.data();
    job.first_variable = 0;
    job.variable_count = list.left_slot->set.count;
    add_with_each(list.left_slot->slot);
  }
  if (factors.eliminated_slot < 0) return;
  job.starts = factors.track_starts.data();
  job.order = nullptr;
  job.first_variable = factors.first_variable;
  job.variable_count = plan_->structure().groups[factors.part].variable_count;
  add_with_each(factors.eliminated_slot);
}

}  // namespace alidade::host
