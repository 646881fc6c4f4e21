#include "host/graph/graph.hpp"

#include <algorithm>
#include <utility>

#include "host/arguments.hpp"
#include "host/graph/arrays.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

StridedMatrix matrix_of(const VariableSet& set) {
  return StridedMatrix::packed(set.values.data(), ALIDADE_FLOAT64, sizeof(double), set.count,
                               set.size);
}

void copy_values(Device& device, const Argument& values, const VariableSet& to) {
  values.require_shape(to.count, to.size);
  values.require_convertible(ALIDADE_FLOAT64);
  copy_in(device, values, matrix_of(to));
}

/// The array for each of the type's fields.
std::vector<const alidade_array*> match_fields(const FactorType& type,
                                               const alidade_factor_batch& batch) {
  std::vector<const alidade_array*> arrays(type.fields.size());
  for (int i = 0; i < batch.constant_count; ++i) {
    const alidade_named_array& given = sized_element(batch.constants, i, "batch.constants");
    const std::string_view name = required_text(given.name, "a constant's name");
    const auto field = std::ranges::find(type.fields, name, &alidade_field::name);
    if (field == type.fields.end()) {
      refuse("{} has no field '{}'; its fields are: {}", type.name, name,
             join_names(type.fields, &alidade_field::name));
    }
    const alidade_array*& array = arrays[field - type.fields.begin()];
    if (array != nullptr) refuse("the field '{}' is given twice", name);
    array = &required(given.values, name);
  }
  if (const auto missing = std::ranges::find(arrays, nullptr); missing != arrays.end()) {
    refuse("{} needs an array for its field '{}'", type.name,
           type.fields[missing - arrays.begin()].name);
  }
  return arrays;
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
  copy_values(*device_, given, set);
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
  variables.require_shape(variables.matrix.rows, type.shape.slot_count);
  FactorSet set{&type, static_cast<std::int32_t>(variables.matrix.rows), {}, {}, {}};
  for (int s = 0; s < type.shape.slot_count; ++s) {
    const alidade_variable_set id = (&required(batch.sets, "batch.sets"))[s];
    const VariableSet& target = variable_set(id, fmt::format("batch.sets[{}]", s));
    const alidade_slot& slot = type.slots[s];
    if (slot.size != target.size || std::string_view(slot.variable_type) != ALIDADE_VECTOR) {
      refuse("slot {} of {} takes a {} of size {}, but set {} holds vectors of size {}", s,
             type.name, slot.variable_type, slot.size, id, target.size);
    }
    auto index = device_->allocate<std::int32_t>(set.count);
    const bool ascending = copy_in_indices(*device_, variables, s, target.count, index.data());
    set.slots.push_back({id, std::move(index), ascending});
  }
  set.constants = copy_constants(type, batch, set.count);
  factors_.push_back(std::move(set));
  return static_cast<alidade_factor_set>(factors_.size() - 1);
}

Buffer<char> Graph::copy_constants(const FactorType& type, const alidade_factor_batch& batch,
                                   std::int64_t count) {
  const std::vector<const alidade_array*> arrays = match_fields(type, batch);
  const std::int64_t record_size = type.shape.record_size;
  auto records = device_->allocate<char>(count * record_size);
  std::int64_t filled = 0;
  for (const alidade_field& field : type.fields)
    filled += field.count * alidade_element_size(field.type);
  if (filled != record_size) device_->zero(records.data(), count * record_size);

  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const alidade_field& field = type.fields[i];
    const Argument given(*device_, arrays[i], fmt::format("the constant '{}'", field.name));
    given.require_shape(count, field.count);
    given.require_convertible(field.type);
    const std::int64_t size = alidade_element_size(field.type);
    copy_in(
        *device_, given,
        {records.data() + field.offset, field.type, size, count, field.count, record_size, size});
  }
  return records;
}

void Graph::read_variables(alidade_variable_set set, const alidade_array* values) {
  const VariableSet& from = variable_set(set, "set");
  const Argument to(*device_, values, "values");
  to.require_shape(from.count, from.size);
  to.require_convertible(ALIDADE_FLOAT64);
  copy_out(*device_, matrix_of(from), to);
}

void Graph::write_variables(alidade_variable_set set, const alidade_array* values) {
  copy_values(*device_, Argument(*device_, values, "values"), variable_set(set, "set"));
}

Buffer<std::int32_t> Graph::sort_factors(alidade_factor_set set, int slot) {
  FactorSet& old = factors_[set];
  const FactorSlot& key = old.slots[slot];
  const std::int32_t key_count = variables_[key.set].count;
  auto starts = device_->allocate<std::int32_t>(std::int64_t{key_count} + 1);
  if (key.ascending) {
    device_->run(FindStarts{key.index.data(), old.count, key_count, starts.data()});
    return starts;
  }

  auto order = device_->allocate<std::int32_t>(old.count);
  device_->run(
      kernel::Grouping{key.index.data(), old.count, key_count, order.data(), starts.data()});
  const auto moved = [&](const auto& array, std::int32_t each) {
    return device_->permuted(array, each, order.data(), old.count);
  };
  FactorSet sorted{old.type, old.count, {}, moved(old.constants, old.type->shape.record_size), {}};
  for (const FactorSlot& each : old.slots) {
    sorted.slots.push_back({each.set, moved(each.index, 1), &each == &key});
  }
  sorted.origin = old.origin.data() != nullptr ? moved(old.origin, 1) : std::move(order);
  old = std::move(sorted);
  return starts;
}

VariableSet& Graph::variable_set(alidade_variable_set set, std::string_view name) {
  if (set < 0 || std::cmp_greater_equal(set, variables_.size())) {
    refuse("{} is {}, but the graph has {} variable sets", name, set, variables_.size());
  }
  return variables_[set];
}

}  // namespace alidade::host
