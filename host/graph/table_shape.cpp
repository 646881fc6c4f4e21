#include "host/graph/table_shape.hpp"

#include <utility>

#include "host/arguments.hpp"

namespace alidade::host {
namespace {

const alidade_slot& declared_slot(const FactorType& type, std::size_t slot) {
  return type.shape.slots[type.shape.any_slot_count ? 0 : slot];
}

TableSlot settle_slot(const FactorType& type, int slot, alidade_variable_set id,
                      const VariableSet& set) {
  const alidade_slot& wanted = declared_slot(type, slot);
  const std::string_view name = wanted.variable_type;
  if ((wanted.size != ALIDADE_DYNAMIC && wanted.size != set.size()) ||
      (name != ALIDADE_VECTOR && name != set.type_name())) {
    refuse("slot {} of {} takes a {} of size {}, but set {} holds {}s of size {}", slot, type.name,
           name, wanted.size, id, set.type_name(), set.size());
  }
  if (wanted.tangent_size != 0 && wanted.tangent_size != set.tangent_size()) {
    fail(ALIDADE_PLUGIN_ERROR, "slot {} of {} takes the steps of {} to have size {}; they have {}",
         slot, type.name, name, wanted.tangent_size, set.tangent_size());
  }
  return {id, set.size(), set.tangent_size(), set.type() != nullptr && wanted.tangent_size == 0};
}

}  // namespace

void check_variable_set(std::span<const VariableSet> variables, alidade_variable_set set,
                        std::string_view name) {
  if (set < 0 || std::cmp_greater_equal(set, variables.size())) {
    refuse("{} is {}, but the graph has {} variable sets", name, set, variables.size());
  }
}

TableShape::TableShape(const FactorType& factor_type, const alidade_factor_batch& batch,
                       std::int64_t slot_count, std::span<const VariableSet> variables,
                       const GivenConstants& given)
    : type(&factor_type),
      rows(type->shape.rows),
      constants(type->shape.constants, given.own),
      shared(type->shape.shared, given.shared) {
  if (rows == ALIDADE_DYNAMIC) {
    check_range(
        batch.residual_size, 1, ALIDADE_MAX_RESIDUAL_SIZE,
        fmt::format("{} has as many residuals as you say, and batch.residual_size", type->name));
    rows = batch.residual_size;
  } else if (batch.residual_size != 0 && batch.residual_size != rows) {
    refuse("batch.residual_size is {}, but {} has {} residuals", batch.residual_size, type->name,
           rows);
  }
  check_range(slot_count, 1, ALIDADE_MAX_SLOTS, "the number of columns of batch.variables");
  for (int s = 0; s < slot_count; ++s) {
    const alidade_variable_set set = (&required(batch.sets, "batch.sets"))[s];
    check_variable_set(variables, set, fmt::format("batch.sets[{}]", s));
    slots.push_back(settle_slot(*type, s, set, variables[set]));
  }
}

FactorShape TableShape::for_plugin() const {
  FactorShape settled{rows, {}, false, constants, shared, type->shape.g2o_tag};
  for (std::size_t s = 0; s < slots.size(); ++s) {
    settled.slots.emplace_back(declared_slot(*type, s)).size = slots[s].size;
  }
  settled.constants.defaults = settled.shared.defaults = nullptr;  // those are of the declared size
  return settled;
}

}  // namespace alidade::host
