#include "host/graph/linearization.hpp"

#include <array>
#include <numeric>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

alidade_element_type element_type(Precision precision) {
  return precision == Precision::kFloat ? ALIDADE_FLOAT32 : ALIDADE_FLOAT64;
}

}  // namespace

Linearization::Linearization(Graph& graph, Precision jacobians, Precision derivatives)
    : graph_(&graph),
      precision_(jacobians),
      derivatives_(jacobians == Precision::kDouble ? jacobians : derivatives),
      squares_(graph.device().allocate_report<double>(std::ssize(graph.factors()))) {
  for (const FactorTable& factors : graph.factors()) {
    const std::int64_t rows = std::int64_t{factors.count()} * factors.rows();
    Blocks& table = tables_.emplace_back(Blocks{graph.device().allocate<double>(rows), {}});
    for (const alidade_slot& slot : factors.type().shape.slots) {
      table.jacobians.push_back(graph.device().allocate<char>(rows * slot.size * scalar_size()));
    }
  }
}

void Linearization::linearize() {
  for (int table = 0; table < std::ssize(tables_); ++table) call_plugin(table, nullptr);
}

void Linearization::evaluate(TrialState& trial) {
  for (int table = 0; table < std::ssize(tables_); ++table) call_plugin(table, &trial);
}

double Linearization::cost() {
  for (int table = 0; table < std::ssize(tables_); ++table) {
    const FactorTable& factors = graph_->factors()[table];
    graph_->device().run(SumSquares{
        residuals(table), std::int64_t{factors.count()} * factors.rows(), squares_.data() + table});
  }
  graph_->device().wait();
  return std::accumulate(squares_.data(), squares_.data() + tables_.size(), 0.0) / 2;
}

std::optional<std::string> Linearization::find_non_finite() {
  Device& device = graph_->device();
  const auto report = device.allocate_report<Lowest>(1);
  for (int table = 0; table < std::ssize(tables_); ++table) {
    const FactorTable& factors = graph_->factors()[table];
    for (int slot = -1; slot < factors.type().view.shape.slot_count; ++slot) {
      const StridedMatrix values =
          slot < 0
              ? StridedMatrix::packed(residuals(table), ALIDADE_FLOAT64, sizeof(double),
                                      factors.count(), factors.rows())
              : StridedMatrix::packed(
                    jacobian(table, slot), element_type(precision_), scalar_size(), factors.count(),
                    std::int64_t{factors.rows()} * factors.type().shape.slots[slot].size);
      device.run(FindNonFinite{values, factors.origin(), report.data()});
      device.wait();
      if (report.data()->index == Lowest::kNone) continue;
      return fmt::format("{} has {} that is not finite", factors.name_factor(report.data()->index),
                         slot < 0 ? "a residual" : fmt::format("a derivative by slot {}", slot));
    }
  }
  return std::nullopt;
}

void Linearization::call_plugin(int table, TrialState* trial) {
  const FactorTable& factors = graph_->factors()[table];
  if (factors.count() == 0) return;
  std::array<const std::int32_t*, ALIDADE_MAX_SLOTS> indices{};
  std::array<const double*, ALIDADE_MAX_SLOTS> values{};
  std::array<void*, ALIDADE_MAX_SLOTS> jacobians{};
  for (int s = 0; s < std::ssize(factors.slots()); ++s) {
    const FactorSlot& slot = factors.slots()[s];
    indices[s] = slot.index.data();
    values[s] =
        trial != nullptr ? trial->values(slot.set) : graph_->variables()[slot.set].values.data();
    jacobians[s] = jacobian(table, s);
  }
  const alidade_factor_call call{.struct_size = sizeof call,
                                 .count = factors.count(),
                                 .shape = &factors.type().view.shape,
                                 .constants = factors.constants(),
                                 .shared = nullptr,
                                 .shared_indices = nullptr,
                                 .indices = indices.data(),
                                 .values = values.data(),
                                 .residuals = residuals(table),
                                 .jacobians = trial != nullptr ? nullptr : jacobians.data(),
                                 .jacobian_type = element_type(precision_),
                                 .derivative_type = element_type(derivatives_)};
  const FactorType& type = factors.type();
  try {
    graph_->device().lend([&](const alidade_host& host) {
      const alidade_status status =
          (trial != nullptr ? type.evaluate : type.linearize)(&host, &call);
      if (status != ALIDADE_OK) fail(ALIDADE_PLUGIN_ERROR, "it returned status {}", status);
    });
  } catch (const Error& cause) {
    fail(cause.status(), "plugin {} failed on {}: {}", type.plugin, type.name, cause.what());
  }
}

}  // namespace alidade::host
