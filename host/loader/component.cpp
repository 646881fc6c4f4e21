#include "host/loader/component.hpp"

#include <algorithm>

#include "host/arguments.hpp"
#include "host/options.hpp"

namespace alidade::host {
namespace {

void check_size(std::int64_t value, std::int64_t most, std::string_view what) {
  if (value != ALIDADE_DYNAMIC) check_range(value, 1, most, what);
}

/// A copy of a struct that its maker may know a longer version of.
template <class T>
T known_part(const T& given) {
  T copy = given;
  copy.struct_size = sizeof copy;
  return copy;
}

alidade_slot read_slot(const alidade_factor_shape& shape, int index) {
  const alidade_slot slot = known_part(sized_element(shape.slots, index, "slots"));
  if (required_name(slot.variable_type, "a slot's variable_type") == ALIDADE_VECTOR) {
    check_size(slot.size, ALIDADE_MAX_VARIABLE_SIZE, "a slot's size");
    check_range(slot.tangent_size, 0, 0, "the tangent_size of a slot of vectors");
  } else {
    check_range(slot.size, 1, ALIDADE_MAX_VARIABLE_SIZE, "a slot's size");
    check_range(slot.tangent_size, 0, slot.size, "a slot's tangent_size");
  }
  return slot;
}

alidade_field read_field(const alidade_record& record, int index) {
  const alidade_field field = known_part(sized_element(record.fields, index, "fields"));
  const std::string_view name = required_name(field.name, "a field's name");
  const std::int64_t size = alidade_element_size(field.type);
  if (size == 0) refuse("field '{}' has the unknown type {}", name, field.type);
  if (field.count == ALIDADE_DYNAMIC) return field;
  if (field.count < 1 || field.offset < 0 || field.offset + field.count * size > record.size) {
    refuse("field '{}' does not lie within the record of {} bytes", name, record.size);
  }
  if (field.offset % size != 0 || record.size % size != 0) {
    refuse("field '{}' is not aligned to its {}-byte elements", name, size);
  }
  return field;
}

Record read_record(const alidade_record* given) {
  constexpr int kMostFields = 1024;
  if (given == nullptr) return {};
  Record record{sized(given, "a record").size, {}, given->defaults};
  check_range(record.size, 0, kMostRecordBytes, "a record's size");
  check_range(given->field_count, 0, kMostFields, "field_count");
  for (int i = 0; i < given->field_count; ++i) record.fields.push_back(read_field(*given, i));
  return record;
}

FactorShape read_shape(const alidade_factor_shape& given) {
  check_size(given.residual_size, ALIDADE_MAX_RESIDUAL_SIZE, "residual_size");
  check_size(given.slot_count, ALIDADE_MAX_SLOTS, "slot_count");
  FactorShape shape{given.residual_size,
                    {},
                    given.slot_count == ALIDADE_DYNAMIC,
                    read_record(given.constants),
                    read_record(given.shared),
                    given.g2o_tag};
  for (int i = 0; i < (shape.any_slot_count ? 1 : given.slot_count); ++i) {
    shape.slots.push_back(read_slot(given, i));
  }
  std::vector<std::string_view> names;
  for (const Record* record : {&shape.constants, &shape.shared}) {
    for (const alidade_field& field : record->fields) {
      if (std::ranges::find(names, field.name) != names.end()) {
        refuse("it declares the field '{}' twice", field.name);
      }
      names.emplace_back(field.name);
    }
  }
  return shape;
}

template <class Type, class Table>
std::unique_ptr<Component> read_as(const alidade_component& table, const char* plugin) {
  return std::make_unique<Type>(sized(reinterpret_cast<const Table*>(&table), "its table"), plugin);
}

}  // namespace

const char* kind_name(alidade_component_kind kind) {
  switch (kind) {
    case ALIDADE_FACTOR_TYPE:
      return "factor type";
    case ALIDADE_VARIABLE_TYPE:
      return "variable type";
    case ALIDADE_LOSS:
      return "loss";
    case ALIDADE_INITIALISER:
      return "initialiser";
    case ALIDADE_FILTER:
      return "filter";
    case ALIDADE_NEIGHBOUR_INDEX:
      return "neighbour index";
    case ALIDADE_MATCHER:
      return "matcher";
    case ALIDADE_REDUCTION:
      return "reduction";
    default:
      return "component";
  }
}

std::unique_ptr<Component> read_component(const alidade_component& table, const char* plugin) {
  switch (table.kind) {
    case ALIDADE_FACTOR_TYPE:
      return read_as<FactorType, alidade_factor_type>(table, plugin);
    case ALIDADE_VARIABLE_TYPE:
      return read_as<VariableType, alidade_variable_type>(table, plugin);
    case ALIDADE_LOSS:
      return read_as<Loss, alidade_loss>(table, plugin);
    case ALIDADE_INITIALISER:
      return read_as<Initialiser, alidade_initialiser>(table, plugin);
    case ALIDADE_FILTER:
      return read_as<Filter, alidade_filter>(table, plugin);
    case ALIDADE_NEIGHBOUR_INDEX:
      return read_as<NeighbourIndex, alidade_neighbour_index>(table, plugin);
    case ALIDADE_MATCHER:
      return read_as<Matcher, alidade_matcher>(table, plugin);
    case ALIDADE_REDUCTION:
      return read_as<Reduction, alidade_reduction>(table, plugin);
    default:
      refuse("it is of kind {}, which this library does not know", table.kind);
  }
}

FactorType::FactorType(const alidade_factor_type& table, const char* plugin_name)
    : Component(table.component, plugin_name, table.devices),
      shape(read_shape(sized(table.shape, "shape"))),
      view(shape),
      evaluate(&required(table.evaluate, "evaluate")),
      linearize(&required(table.linearize, "linearize")) {}

alidade_component_info FactorType::info() const {
  alidade_component_info described = Component::info();
  described.factor_shape = &view.shape;
  return described;
}

VariableType::VariableType(const alidade_variable_type& table, const char* plugin_name)
    : Component(table.component, plugin_name, table.devices),
      shape(known_part(sized(table.shape, "shape"))),
      plus(&required(table.plus, "plus")),
      minus(&required(table.minus, "minus")),
      plus_jacobian(&required(table.plus_jacobian, "plus_jacobian")),
      minus_jacobian(&required(table.minus_jacobian, "minus_jacobian")),
      normalise(table.normalise) {
  if (name == ALIDADE_VECTOR) refuse("that name is the library's own");
  check_range(shape.size, 1, ALIDADE_MAX_VARIABLE_SIZE, "size");
  check_range(shape.tangent_size, 1, shape.size, "tangent_size");
  check_range(shape.additive_size, 0, shape.tangent_size, "additive_size");
}

alidade_component_info VariableType::info() const {
  alidade_component_info described = Component::info();
  described.variable_shape = &shape;
  return described;
}

Loss::Loss(const alidade_loss& table, const char* plugin_name)
    : Component(table.component, plugin_name, table.devices),
      shape(known_part(sized(table.shape, "shape"))),
      evaluate(&required(table.evaluate, "evaluate")) {
  check_range(shape.parameter_count, 0, ALIDADE_MAX_LOSS_PARAMETERS, "parameter_count");
}

alidade_component_info Loss::info() const {
  alidade_component_info described = Component::info();
  described.loss_shape = &shape;
  return described;
}

// It runs on the host's threads, and so serves every device.
Initialiser::Initialiser(const alidade_initialiser& table, const char* plugin_name)
    : Component(table.component, plugin_name, 1U << ALIDADE_CPU | 1U << ALIDADE_CUDA),
      estimate(&required(table.estimate, "estimate")) {
  constexpr int kMostTypes = 1024;
  if (name == "auto" || name == "none") refuse("that name is the library's own");
  check_range(table.factor_type_count, 1, kMostTypes, "factor_type_count");
  const char* const* types = &required(table.factor_types, "factor_types");
  for (int i = 0; i < table.factor_type_count; ++i) {
    factor_types.emplace_back(required_name(types[i], "one of factor_types"));
  }
}

Filter::Filter(const alidade_filter& table, const char* plugin_name)
    : Component(table.component, plugin_name, table.devices), run(&required(table.run, "run")) {
  constexpr int kMostOptions = 1024;
  check_range(table.option_count, 0, kMostOptions, "option_count");
  for (int i = 0; i < table.option_count; ++i) {
    const alidade_option_info option = known_part(sized_element(table.options, i, "options"));
    const std::string_view own = required_name(option.name, "an option's name");
    if (std::ranges::find(options, own, &alidade_option_info::name) != options.end()) {
      refuse("it declares the option '{}' twice", own);
    }
    check_range(option.type, 0, ALIDADE_OPTION_REALS, "an option's type");
    for (const char* text : {option.help, option.default_value, option.choices}) {
      required_text(text, "an option's help, default or choices");
    }
    options.push_back(option);
  }
  const CheckedOptions defaults(name, options, {});
}

NeighbourIndex::NeighbourIndex(const alidade_neighbour_index& table, const char* plugin_name)
    : Component(table.component, plugin_name, table.devices),
      state_size(table.state_size),
      build(&required(table.build, "build")),
      search(&required(table.search, "search")) {
  check_range(state_size, 0, kMostRecordBytes, "state_size");
}

Matcher::Matcher(const alidade_matcher& table, const char* plugin_name)
    : Component(table.component, plugin_name, table.devices) {
  if (name == "auto") refuse("that name is the library's own");
  check_range(table.metric_count, 1, ALIDADE_FLOAT64, "metric_count");
  for (int i = 0; i < table.metric_count; ++i) {
    const alidade_metric metric = known_part(sized_element(table.metrics, i, "metrics"));
    if (alidade_element_size(metric.type) == 0) {
      refuse("a metric has the unknown type {}", metric.type);
    }
    if (std::ranges::find(metrics, metric.type, &alidade_metric::type) != metrics.end()) {
      refuse("it has two metrics for {}", alidade_element_name(metric.type));
    }
    check_range(metric.score_kind, 0, ALIDADE_SCORE_REAL, "score_kind");
    required(metric.nearest, "nearest");
    required(metric.mark, "mark");
    required(metric.score, "score");
    metrics.push_back(metric);
  }
}

alidade_component_info Matcher::info() const {
  alidade_component_info all = Component::info();
  for (const alidade_metric& metric : metrics) all.element_types |= 1U << metric.type;
  return all;
}

Reduction::Reduction(const alidade_reduction& table, const char* plugin_name)
    : Component(table.component, plugin_name, table.devices),
      array_count(table.array_count),
      element_types(table.element_types),
      reduce(&required(table.reduce, "reduce")) {
  check_range(array_count, 1, 2, "array_count");
  if (element_types == 0) refuse("it takes no element type");
}

alidade_component_info Reduction::info() const {
  alidade_component_info all = Component::info();
  all.element_types = element_types;
  all.array_count = array_count;
  return all;
}

}  // namespace alidade::host
