#include "host/graph/graph.hpp"

#include <algorithm>
#include <utility>

#include "host/arguments.hpp"
#include "host/graph/arrays.hpp"

namespace alidade::host {
namespace {

StridedMatrix matrix_of(const VariableSet& set) {
  return StridedMatrix::packed(set.values.data(), ALIDADE_FLOAT64, sizeof(double), set.count,
                               set.size);
}

void require_fit(const Argument& values, const VariableSet& set) {
  values.require_shape(set.count, set.size);
  values.require_convertible(ALIDADE_FLOAT64);
}

}  // namespace

alidade_variable_set Graph::add_variables(std::string_view type, const alidade_array* values) {
  if (type != ALIDADE_VECTOR) {
    fail(ALIDADE_NOT_FOUND, "there is no variable type '{}'; there is: " ALIDADE_VECTOR, type);
  }
  const Argument given(*device_, values, "values");
  if (given.matrix.columns < 1 || given.matrix.columns > ALIDADE_MAX_VARIABLE_SIZE) {
    refuse("values has {} columns; a variable has from 1 to {} coordinates", given.matrix.columns,
           int{ALIDADE_MAX_VARIABLE_SIZE});
  }
  VariableSet set{static_cast<std::int32_t>(given.matrix.rows),
                  static_cast<std::int32_t>(given.matrix.columns),
                  device_->allocate<double>(given.matrix.rows * given.matrix.columns)};
  require_fit(given, set);
  copy_in(*device_, given, matrix_of(set));
  variables_.push_back(std::move(set));
  return static_cast<alidade_variable_set>(variables_.size() - 1);
}

alidade_factor_set Graph::add_factors(const FactorType& type, const alidade_factor_batch& batch) {
  if ((type.devices >> device_->facts().kind & 1U) == 0) {
    fail(ALIDADE_PLUGIN_ERROR,
         "plugin {} has no {} kernels for {}; build it for that device, or use another",
         type.plugin, device_->facts().kind == ALIDADE_CUDA ? "CUDA" : "CPU", type.name);
  }
  const Argument variables(*device_, batch.variables, "batch.variables");
  variables.require_shape(variables.matrix.rows, type.view.shape.slot_count);
  std::vector<FactorSlot> slots;
  slots.reserve(type.shape.slots.size());
  for (int s = 0; s < type.view.shape.slot_count; ++s) {
    slots.push_back(make_slot(type, s, (&required(batch.sets, "batch.sets"))[s]));
  }
  const auto alike = std::ranges::find_if(factors_, [&](const FactorTable& table) {
    return &table.type() == &type &&
           std::ranges::equal(table.slots(), slots, {}, &FactorSlot::set, &FactorSlot::set);
  });
  if (alike != factors_.end()) {
    alike->append(factor_set_count_, variables, batch);
  } else {
    FactorTable table(*device_, type, std::move(slots));
    table.append(factor_set_count_, variables, batch);
    factors_.push_back(std::move(table));
  }
  return factor_set_count_++;
}

FactorSlot Graph::make_slot(const FactorType& type, int slot, alidade_variable_set set) {
  const VariableSet& target = variable_set(set, fmt::format("batch.sets[{}]", slot));
  const alidade_slot& wanted = type.shape.slots[slot];
  if (wanted.size != target.size || std::string_view(wanted.variable_type) != ALIDADE_VECTOR) {
    refuse("slot {} of {} takes a {} of size {}, but set {} holds vectors of size {}", slot,
           type.name, wanted.variable_type, wanted.size, set, target.size);
  }
  return {set, target.count, {}, true};
}

void Graph::read_variables(alidade_variable_set set, const alidade_array* values) {
  const VariableSet& from = variable_set(set, "set");
  const Argument to(*device_, values, "values");
  require_fit(to, from);
  copy_out(*device_, matrix_of(from), to);
}

void Graph::write_variables(alidade_variable_set set, const alidade_array* values) {
  const VariableSet& to = variable_set(set, "set");
  const Argument from(*device_, values, "values");
  require_fit(from, to);
  copy_in(*device_, from, matrix_of(to));
}

VariableSet& Graph::variable_set(alidade_variable_set set, std::string_view name) {
  if (set < 0 || std::cmp_greater_equal(set, variables_.size())) {
    refuse("{} is {}, but the graph has {} variable sets", name, set, variables_.size());
  }
  return variables_[set];
}

}  // namespace alidade::host
