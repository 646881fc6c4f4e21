#include "host/graph/records.hpp"

#include <algorithm>

#include "host/arguments.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

std::optional<Argument>* place_for(std::string_view name, const Record& record,
                                   FieldArrays& arrays) {
  const auto field = std::ranges::find(record.fields, name, &alidade_field::name);
  return field != record.fields.end() ? &arrays[field - record.fields.begin()] : nullptr;
}

void require_all(const FactorType& type, const Record& record, const FieldArrays& arrays,
                 bool has_defaults) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i] || (has_defaults && record.fields[i].count != ALIDADE_DYNAMIC)) continue;
    refuse("{} needs an array for its field '{}'", type.name, record.fields[i].name);
  }
}

}  // namespace

GivenConstants::GivenConstants(Device& device, const FactorType& type,
                               const alidade_named_array* arrays, std::int64_t count)
    : own(type.shape.constants.fields.size()), shared(type.shape.shared.fields.size()) {
  for (int i = 0; i < count; ++i) {
    const alidade_named_array& given = sized_element(arrays, i, "constants");
    const std::string_view name = required_text(given.name, "a constant's name");
    std::optional<Argument>* place = place_for(name, type.shape.constants, own);
    if (place == nullptr) place = place_for(name, type.shape.shared, shared);
    if (place == nullptr) {
      std::vector<alidade_field> all = type.shape.constants.fields;
      all.insert(all.end(), type.shape.shared.fields.begin(), type.shape.shared.fields.end());
      refuse("{} has no field '{}'; its fields are: {}", type.name, name,
             join_names(all, &alidade_field::name));
    }
    if (*place) refuse("the field '{}' is given twice", name);
    place->emplace(device, &required(given.values, name), fmt::format("the constant '{}'", name));
  }
}

void GivenConstants::require_complete(const FactorType& type) const {
  require_all(type, type.shape.constants, own, false);
  require_all(type, type.shape.shared, shared, type.shape.shared.defaults != nullptr);
}

SettledRecord::SettledRecord(const Record& declared, const FieldArrays& arrays)
    : Record(declared), declared_size(declared.size) {
  const auto aligned = [](std::int64_t bytes, std::int64_t to) {
    return (bytes + to - 1) / to * to;
  };
  std::int64_t end = size;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::optional<Argument>& array = arrays[i];
    if (fields[i].count != ALIDADE_DYNAMIC || !array) continue;
    const std::int64_t element = alidade_element_size(fields[i].type);
    const std::int64_t offset = aligned(end, 8);
    check_range(array->matrix.columns, 0, (kMostRecordBytes - offset) / element,
                fmt::format("the width of {}", array->name));
    fields[i].offset = static_cast<std::int32_t>(offset);
    fields[i].count = static_cast<std::int32_t>(array->matrix.columns);
    end = offset + fields[i].count * element;
  }
  if (end != size) size = static_cast<std::int32_t>(aligned(end, 16));
}

bool SettledRecord::is_like(const SettledRecord& other) const {
  return std::ranges::equal(fields, other.fields, {}, &alidade_field::count, &alidade_field::count);
}

void SettledRecord::fit(FieldArrays& arrays, std::int64_t count) const {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::optional<Argument>& array = arrays[i];
    if (!array) continue;
    array->repeat(count);
    array->require_shape(count, fields[i].count);
    array->require_convertible(fields[i].type);
  }
}

void SettledRecord::prepare(Device& device, const FieldArrays& arrays, char* records,
                            std::int64_t count) const {
  std::int64_t filled = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (arrays[i]) filled += fields[i].count * alidade_element_size(fields[i].type);
  }
  if (filled == size) return;
  std::vector<char> record(size);
  if (defaults != nullptr) std::memcpy(record.data(), defaults, declared_size);
  const auto one = device.upload(record);
  const auto all = StridedMatrix::packed(records, ALIDADE_UINT8, size, count, 1);
  StridedMatrix repeated = all.packed_at(one.data());
  repeated.row_stride = 0;
  device.run(CopyMatrix{repeated, all});
}

StridedMatrix SettledRecord::field_in(std::size_t field, char* records, std::int64_t count) const {
  const alidade_field& which = fields[field];
  const std::int64_t element = alidade_element_size(which.type);
  return {records + which.offset, which.type, element, count, which.count, size, element};
}

void SettledRecord::fill(Device& device, const FieldArrays& arrays, char* records,
                         std::int64_t count) const {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (const auto& array = arrays[i]) copy_in(device, *array, field_in(i, records, count));
  }
}

}  // namespace alidade::host
