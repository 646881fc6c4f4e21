#include "host/graph/evaluator.hpp"

#include <algorithm>

#include "host/graph/plugin_call.hpp"

namespace alidade::host {
namespace {

alidade_element_type element_type(Precision precision) {
  return precision == Precision::kFloat ? ALIDADE_FLOAT32 : ALIDADE_FLOAT64;
}

}  // namespace

Evaluator::Evaluator(Graph& graph, Settings settings) : graph_(&graph), settings_(settings) {
  if (settings.precision == Precision::kDouble) settings_.derivatives = Precision::kDouble;
  for (const VariableSet& set : graph.variables()) held_.push_back(set.fixed().on(graph.device()));
}

SlotValues Evaluator::values_for(const FactorRange& range, const State& state) {
  SlotValues values{};
  std::ranges::transform(range.shape().slots, values.begin(),
                         [&](const TableSlot& slot) { return state.values(slot.set); });
  return values;
}

void Evaluator::call(const FactorRange& range, const SlotValues& values, const std::int32_t* counts,
                     const Blocks& blocks) const {
  Device& device = graph_->device();
  const TableShape& shape = range.shape();
  std::array<Buffer<char>, ALIDADE_MAX_SLOTS> ambient;
  std::array<void*, ALIDADE_MAX_SLOTS> jacobians = blocks.jacobians;
  for (std::size_t s = 0; counts != nullptr && s < shape.slots.size(); ++s) {
    if (!shape.slots[s].ambient) continue;
    ambient[s] = device.allocate<char>(range.residual_count() * shape.slots[s].size *
                                       size_of(settings_.precision));
    jacobians[s] = ambient[s].data();
  }
  call_plugin(device, *shape.type, counts != nullptr ? shape.type->linearize : shape.type->evaluate,
              {.struct_size = sizeof(alidade_factor_call),
               .count = range.count,
               .shape = &range.table->plugin_shape(),
               .constants = range.constants,
               .shared = range.table->weights().shared.data(),
               .shared_indices = range.numbering.set_of,
               .indices = range.indices.data(),
               .values = values.data(),
               .residuals = blocks.residuals,
               .jacobians = counts != nullptr ? jacobians.data() : nullptr,
               .jacobian_type = element_type(settings_.precision),
               .derivative_type = element_type(settings_.derivatives)});

  for (std::size_t s = 0; counts != nullptr && s < shape.slots.size(); ++s) {
    const TableSlot& slot = shape.slots[s];
    if (!slot.ambient) continue;
    const VariableSet& set = graph_->variables()[slot.set];
    const auto plus = set.apply(set.type()->plus_jacobian, counts[s], values[s], nullptr,
                                std::int64_t{slot.size} * slot.tangent_size);
    device.run(ToTangent{settings_.precision, range.count, shape.rows, slot.size, slot.tangent_size,
                         range.indices[s], plus.data(), ambient[s].data(), blocks.jacobians[s]});
  }
}

bool Evaluator::changes_rows(const FactorRange& range) const {
  const TableWeights& weights = range.table->weights();
  return weights.selects(settings_.level) || (settings_.weighs && weights.weighs());
}

Buffer<double> Evaluator::weigh_residuals(const FactorRange& range, double* residuals,
                                          LossForm form) const {
  if (!changes_rows(range)) return {};
  Device& device = graph_->device();
  const TableWeights& weights = range.table->weights();
  const Weighing weighing = range.weighing(settings_.level, settings_.weighs);
  if (weights.losses.empty() || !settings_.weighs) {
    device.run(WeighResiduals{weighing, residuals, nullptr, nullptr});
    return {};
  }

  const auto chi2 = device.allocate<double>(range.count);
  const auto picked = device.allocate<std::int32_t>(range.count);
  auto losses = device.allocate<double>(std::int64_t{3} * range.count);
  device.run(WeighResiduals{weighing, residuals, chi2.data(), losses.data(), picked.data()});
  for (int k = 0; k < std::ssize(weights.losses); ++k) {
    const Loss& loss = *weights.losses[k];
    if (k > 0) device.run(PickLoss{weighing, k, picked.data()});
    call_plugin(device, loss, loss.evaluate,
                {sizeof(alidade_loss_call), range.count, chi2.data(), picked.data(),
                 weights.loss_parameters.data(), losses.data()});
  }
  device.run(ApplyLoss{range.count, weighing.rows, form, chi2.data(), losses.data(), residuals});
  return losses;
}

/// `job` has its precision and its slots.
void Evaluator::weigh(const FactorRange& range, double* residuals, WeighJacobians job) const {
  const Buffer<double> losses = weigh_residuals(
      range, residuals, settings_.literal ? LossForm::kSlope : LossForm::kCurvature);
  job.weighing = range.weighing(settings_.level, settings_.weighs);
  job.residuals = residuals;
  job.losses = losses.data();
  for (int s = 0; s < job.slot_count; ++s) job.width += job.slots[s].size;
  if (job.width > 0) graph_->device().run(job);
}

void Evaluator::evaluate(const FactorRange& range, const State& state, double* residuals) const {
  call(range, values_for(range, state), nullptr, {residuals, {}});
  weigh_residuals(range, residuals, LossForm::kValue);
}

void Evaluator::linearize(const FactorRange& range, const State& state,
                          const Blocks& blocks) const {
  const std::vector<TableSlot>& slots = range.shape().slots;
  std::array<std::int32_t, ALIDADE_MAX_SLOTS> counts{};
  std::array<WeighedSlot, ALIDADE_MAX_SLOTS> weighed{};
  WeighJacobians job{};
  job.precision = settings_.precision;
  for (std::size_t s = 0; s < slots.size(); ++s) {
    const VariableSet& set = graph_->variables()[slots[s].set];
    counts[s] = set.count();
    weighed[s] = {set.tangent_size(), range.indices[s], held_[slots[s].set], blocks.jacobians[s]};
    if (!set.all_fixed() && (weighed[s].held != nullptr || changes_rows(range))) {
      job.slots[job.slot_count++] = weighed[s];
    }
  }
  call(range, values_for(range, state), counts.data(), blocks);
  weigh(range, blocks.residuals, job);

  for (std::size_t s = 0; settings_.literal && s < slots.size(); ++s) {
    for (std::size_t later = s + 1; later < slots.size(); ++later) {
      if (slots[later].set != slots[s].set) continue;
      graph_->device().run(
          MergeSlots{job.precision, range.count, range.shape().rows, weighed[s], weighed[later]});
    }
  }
}

void Evaluator::weigh_column(const FactorRange& range, const State& state, double* column) const {
  if (!changes_rows(range)) return;
  const auto residuals = graph_->device().zeros<double>(range.residual_count());
  if (!range.table->weights().losses.empty())
    call(range, values_for(range, state), nullptr, {residuals.data(), {}});
  WeighJacobians job{};
  job.precision = Precision::kDouble;
  job.slots[job.slot_count++] = {1, nullptr, nullptr, column};
  weigh(range, residuals.data(), job);
}

}  // namespace alidade::host
