#include "host/loader/plugin.hpp"

#include <algorithm>
#include <utility>

#include "host/arguments.hpp"

namespace alidade::host {
namespace {

constexpr int kMostComponents = 65536;
constexpr int kMostRecordBytes = 1 << 24;

void check_range(std::int64_t value, std::int64_t least, std::int64_t most, std::string_view what) {
  if (value < least || value > most) {
    refuse("{} is {}; it must be from {} to {}", what, value, least, most);
  }
}

std::string_view checked_name(const char* name, std::string_view what) {
  if (required_text(name, what).empty()) refuse("{} is empty", what);
  return name;
}

alidade_slot read_slot(const alidade_factor_shape& shape, int index) {
  alidade_slot slot = sized_element(shape.slots, index, "slots");
  slot.struct_size = sizeof slot;
  check_range(slot.size, 1, ALIDADE_MAX_VARIABLE_SIZE, "a slot's size");
  checked_name(slot.variable_type, "a slot's variable_type");
  return slot;
}

alidade_field read_field(const alidade_factor_shape& shape, int index) {
  alidade_field field = sized_element(shape.fields, index, "fields");
  field.struct_size = sizeof field;
  const std::string_view name = checked_name(field.name, "a field's name");
  const std::int64_t size = alidade_element_size(field.type);
  if (size == 0) refuse("field '{}' has the unknown type {}", name, field.type);
  if (field.count < 1 || field.offset < 0 ||
      field.offset + field.count * size > shape.record_size) {
    refuse("field '{}' does not lie within the record of {} bytes", name, shape.record_size);
  }
  if (field.offset % size != 0 || shape.record_size % size != 0) {
    refuse("field '{}' is not aligned to its {}-byte elements", name, size);
  }
  return field;
}

FactorType read_factor_type(const alidade_component& component, const char* plugin) {
  const auto& table = sized(reinterpret_cast<const alidade_factor_type*>(&component), "its table");
  FactorType type{component.name,
                  plugin,
                  {},
                  {},
                  sized(table.shape, "shape"),
                  table.devices,
                  &required(table.evaluate, "evaluate"),
                  &required(table.linearize, "linearize")};
  alidade_factor_shape& shape = type.shape;
  check_range(shape.residual_size, 1, ALIDADE_MAX_RESIDUAL_SIZE, "residual_size");
  check_range(shape.slot_count, 1, ALIDADE_MAX_SLOTS, "slot_count");
  check_range(shape.record_size, 0, kMostRecordBytes, "record_size");
  check_range(shape.field_count, 0, shape.record_size, "field_count");
  for (int i = 0; i < shape.slot_count; ++i) type.slots.push_back(read_slot(shape, i));
  for (int i = 0; i < shape.field_count; ++i) {
    const alidade_field field = read_field(shape, i);
    for (const alidade_field& earlier : type.fields) {
      if (std::string_view(earlier.name) == field.name) {
        refuse("it declares the field '{}' twice", field.name);
      }
    }
    type.fields.push_back(field);
  }
  shape.struct_size = sizeof shape;
  shape.slots = type.slots.data();
  shape.fields = type.fields.data();
  return type;
}

}  // namespace

Plugin::Plugin(const alidade_plugin* table, std::string file)
    : table_(table), file_(std::move(file)) {
  try {
    read_table();
  } catch (const Error& cause) {
    fail(ALIDADE_PLUGIN_ERROR, "cannot use {}: {}", origin(), cause.what());
  }
}

void Plugin::read_table() {
  const std::uint32_t version = required(table_, "its table").abi_version;
  if (version != ALIDADE_ABI_VERSION) {
    refuse("it was built for ABI version {}, and this library has version {}; rebuild it", version,
           ALIDADE_ABI_VERSION);
  }
  const alidade_plugin& table = sized(table_, "its table");
  checked_name(table.name, "its name");
  checked_name(table.version, "its version");
  check_range(table.component_count, 0, kMostComponents, "component_count");
  for (int i = 0; i < table.component_count; ++i) {
    const alidade_component& component =
        sized((&required(table.components, "components"))[i], "a component");
    const std::string_view type = checked_name(component.name, "a component's name");
    if (find(type) != nullptr) refuse("it declares the name '{}' twice", type);
    if (component.kind != ALIDADE_FACTOR_TYPE) {
      refuse("'{}' is of kind {}, which this library does not know", type, component.kind);
    }
    try {
      factor_types_.push_back(read_factor_type(component, table.name));
    } catch (const Error& cause) {
      refuse("factor type '{}': {}", type, cause.what());
    }
  }
}

std::string Plugin::origin() const { return file_.empty() ? "a registered plugin" : file_; }

const FactorType* Plugin::find(std::string_view type) const {
  const auto found = std::ranges::find(factor_types_, type, &FactorType::name);
  return found != factor_types_.end() ? &*found : nullptr;
}

}  // namespace alidade::host
