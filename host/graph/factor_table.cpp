#include "host/graph/factor_table.hpp"

#include <algorithm>
#include <utility>

#include "host/arguments.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

/// The array for each of the type's fields.
std::vector<const alidade_array*> match_fields(const FactorType& type,
                                               const alidade_factor_batch& batch) {
  std::vector<const alidade_array*> arrays(type.shape.constants.fields.size());
  for (int i = 0; i < batch.constant_count; ++i) {
    const alidade_named_array& given = sized_element(batch.constants, i, "batch.constants");
    const std::string_view name = required_text(given.name, "a constant's name");
    const auto field = std::ranges::find(type.shape.constants.fields, name, &alidade_field::name);
    if (field == type.shape.constants.fields.end()) {
      refuse("{} has no field '{}'; its fields are: {}", type.name, name,
             join_names(type.shape.constants.fields, &alidade_field::name));
    }
    const alidade_array*& array = arrays[field - type.shape.constants.fields.begin()];
    if (array != nullptr) refuse("the field '{}' is given twice", name);
    array = &required(given.values, name);
  }
  if (const auto missing = std::ranges::find(arrays, nullptr); missing != arrays.end()) {
    refuse("{} needs an array for its field '{}'", type.name,
           type.shape.constants.fields[missing - arrays.begin()].name);
  }
  return arrays;
}

}  // namespace

/// Replaces each array by `move(array, values for each factor)`: all of them, or none.
template <class Move>
void FactorTable::move_arrays(const Move& move) {
  std::vector<Buffer<std::int32_t>> indices;
  indices.reserve(slots_.size());
  for (const FactorSlot& slot : slots_) indices.push_back(move(slot.index, 1));
  Buffer<char> constants = move(constants_, type_->shape.constants.size);
  if (origin() != nullptr) origin_ = move(origin_, 1);
  constants_ = std::move(constants);
  for (std::size_t s = 0; s < slots_.size(); ++s) slots_[s].index = std::move(indices[s]);
}

void FactorTable::append(alidade_factor_set set, const Argument& variables,
                         const alidade_factor_batch& batch) {
  const std::int64_t added = variables.matrix.rows;
  if (count_ + added > ALIDADE_MAX_COUNT) {
    refuse("a graph holds at most {} factors of one type on the same sets", int{ALIDADE_MAX_COUNT});
  }
  if (count_ + added > capacity_) {
    const std::int64_t capacity =
        std::max<std::int64_t>(count_ + added, std::int64_t{count_} * 3 / 2);
    move_arrays([&](const auto& array, std::int32_t each) {
      return device_->enlarged(array, each, count_, capacity);
    });
    capacity_ = capacity;
  }

  std::vector<IndexImport> imports;
  imports.reserve(slots_.size());
  for (const FactorSlot& slot : slots_) {
    imports.emplace_back(*device_, variables, std::ssize(imports), slot.variable_count,
                         slot.index.data() + count_);
  }
  copy_constants(batch, added);
  if (origin() != nullptr) {
    device_->run(Number{count_, static_cast<std::int32_t>(added), origin_.data() + count_});
  }
  device_->wait();
  std::vector<bool> ascending;
  ascending.reserve(slots_.size());
  for (const IndexImport& column : imports) ascending.push_back(column.finish() && count_ == 0);

  batches_.push_back({set, count_});
  count_ += static_cast<std::int32_t>(added);
  for (std::size_t s = 0; s < slots_.size(); ++s) slots_[s].ascending = ascending[s];
}

void FactorTable::copy_constants(const alidade_factor_batch& batch, std::int64_t count) {
  const std::vector<const alidade_array*> arrays = match_fields(*type_, batch);
  const std::int64_t record_size = type_->shape.constants.size;
  char* records = constants_.data() + count_ * record_size;
  std::int64_t filled = 0;
  for (const alidade_field& field : type_->shape.constants.fields) {
    filled += field.count * alidade_element_size(field.type);
  }
  if (filled != record_size && type_->shape.constants.defaults == nullptr) {
    device_->zero(records, count * record_size);
  } else if (filled != record_size) {
    const auto all = StridedMatrix::packed(records, ALIDADE_UINT8, record_size, count, 1);
    const auto one = device_->upload(
        std::span(static_cast<const char*>(type_->shape.constants.defaults), record_size));
    StridedMatrix repeated = all.packed_at(one.data());
    repeated.row_stride = 0;
    device_->run(CopyMatrix{repeated, all});
  }

  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const alidade_field& field = type_->shape.constants.fields[i];
    const Argument given(*device_, arrays[i], fmt::format("the constant '{}'", field.name));
    given.require_shape(count, field.count);
    given.require_convertible(field.type);
    const std::int64_t size = alidade_element_size(field.type);
    copy_in(*device_, given,
            {records + field.offset, field.type, size, count, field.count, record_size, size});
  }
}

Buffer<std::int32_t> FactorTable::sort(int slot) {
  const FactorSlot& key = slots_[slot];
  auto starts = device_->allocate<std::int32_t>(std::int64_t{key.variable_count} + 1);
  if (key.ascending) {
    device_->run(FindStarts{key.index.data(), count_, key.variable_count, starts.data()});
    return starts;
  }

  auto order = device_->allocate<std::int32_t>(count_);
  device_->run(
      kernel::Grouping{key.index.data(), count_, key.variable_count, order.data(), starts.data()});
  move_arrays([&](const auto& array, std::int32_t each) {
    return device_->permuted(array, each, order.data(), count_);
  });
  if (origin() == nullptr) origin_ = std::move(order);
  capacity_ = count_;
  for (FactorSlot& each : slots_) each.ascending = &each == &key;
  return starts;
}

std::string FactorTable::name_factor(std::int32_t number) const {
  const Batch& batch = *std::prev(std::ranges::upper_bound(batches_, number, {}, &Batch::first));
  return fmt::format("factor {} of set {} ({})", number - batch.first, batch.set, type_->name);
}

}  // namespace alidade::host
