#include "host/formats/g2o/tags.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "host/formats/known_formats.hpp"

namespace alidade::host::formats::g2o {
namespace {

/// Vectors are the library's own type, so no plugin can give their tags. The first of a size is
/// the one that is written.
constexpr std::pair<std::string_view, int> kVectorTags[] = {{"VERTEX_XY", 2},
                                                            {"VERTEX_POINT_XY", 2},
                                                            {"VERTEX_TRACKXYZ", 3},
                                                            {"VERTEX_XYZ", 3},
                                                            {"VERTEX_POINTXYZ", 3}};

/// Lines that do not have the layout that plugins declare: the id of an offset follows their
/// vertices, or the tag settles the size of a type that serves any.
struct OwnEdgeTag {
  std::string_view tag, type;
  bool has_offset;
  int size;
};
constexpr OwnEdgeTag kOwnEdgeTags[] = {{"EDGE_SE3_TRACKXYZ", "se3.landmark", true, 0},
                                       {"EDGE_SE3_PRIOR", "se3.prior", true, 0},
                                       {"EDGE_SE3_XYZ_PRIOR", "se3.position", true, 0},
                                       {"EDGE_PRIOR_XY", "vector.prior", false, 2},
                                       {"EDGE_POINTXYZ_PRIOR", "vector.prior", false, 3}};

bool resembles_tag(std::string_view word) {
  return word.starts_with("VERTEX") || word.starts_with("EDGE") || word.starts_with("PARAMS");
}

const char* tag_of(const alidade_component_info& component) {
  const char* tag = nullptr;
  if (component.variable_shape != nullptr) tag = component.variable_shape->g2o_tag;
  if (component.factor_shape != nullptr) tag = component.factor_shape->g2o_tag;
  return tag != nullptr ? tag : "";
}

VertexType vector_type(int size) {
  const auto* known =
      std::ranges::find(kVectorTags, size, &std::pair<std::string_view, int>::second);
  const bool landmark = known != std::end(kVectorTags);
  return {ALIDADE_VECTOR, landmark ? std::string(known->first) : "", size, landmark ? size : 0,
          std::vector<double>(size)};
}

std::span<const alidade_field> fields_of(const alidade_record* record) {
  return {record->fields, static_cast<std::size_t>(record->field_count)};
}

bool has_dynamic_size(const alidade_factor_shape& shape) {
  return shape.residual_size == ALIDADE_DYNAMIC || shape.slot_count == ALIDADE_DYNAMIC ||
         std::ranges::count(std::span(shape.slots, shape.slot_count), ALIDADE_DYNAMIC,
                            &alidade_slot::size) > 0 ||
         std::ranges::count(fields_of(shape.constants), ALIDADE_DYNAMIC, &alidade_field::count) >
             0 ||
         std::ranges::count(fields_of(shape.shared), ALIDADE_DYNAMIC, &alidade_field::count) > 0;
}

}  // namespace

const VertexType* Tags::vertex_type(std::string_view name, int size, const TextReader& reader) {
  const std::pair key(std::string(name), size);
  if (const auto known = vertex_types_.find(key); known != vertex_types_.end()) {
    return &known->second;
  }
  if (name == ALIDADE_VECTOR) return &vertex_types_.emplace(key, vector_type(size)).first->second;

  const auto component = catalogue_.named(ALIDADE_VARIABLE_TYPE, name);
  if (!component || component->variable_shape->size != size) {
    reader.fail_here(fmt::format(
        "this line needs the variable type '{}' of size {}; load the plugin that declares it{}",
        name, size, catalogue_.faults()));
  }
  const alidade_variable_shape& shape = *component->variable_shape;
  VertexType type{key.first, tag_of(*component), size, 0, {}};
  if (shape.additive_size >= 2) type.position_size = std::min(shape.additive_size, 3);
  if (shape.identity != nullptr) type.identity.assign(shape.identity, shape.identity + size);
  return &vertex_types_.emplace(key, std::move(type)).first->second;
}

EdgeType Tags::edge_type(const alidade_component_info& factor, std::string_view tag,
                         int dynamic_size, const TextReader& reader) {
  const alidade_factor_shape& shape = *factor.factor_shape;
  const auto settled = [&](int size) { return size == ALIDADE_DYNAMIC ? dynamic_size : size; };
  if (dynamic_size == 0 && has_dynamic_size(shape)) {
    reader.fail_here(fmt::format(
        "{} stands for the factor type '{}', whose sizes no line can settle", tag, factor.name));
  }
  EdgeType type{factor.name, std::string(tag)};
  for (const alidade_field& field : fields_of(shape.shared)) {
    type.shared_fields.push_back({field.name, field.type, field.count, field.offset});
  }
  type.shared.resize((shape.shared->size + sizeof(double) - 1) / sizeof(double));
  if (shape.shared->defaults != nullptr && !type.shared.empty()) {
    std::memcpy(type.shared.data(), shape.shared->defaults, shape.shared->size);
  }
  for (const alidade_slot& slot : std::span(shape.slots, shape.slot_count)) {
    type.slots.push_back(vertex_type(slot.variable_type, settled(slot.size), reader));
  }
  for (const alidade_field& field : fields_of(shape.constants)) {
    type.fields.push_back({field.name, field.type, settled(field.count), field.offset});
    type.constant_count += settled(field.count);
  }
  const int residual_size = settled(shape.residual_size);
  type.information_count = residual_size * (residual_size + 1) / 2;
  type.dynamic_size = dynamic_size;
  return type;
}

Meaning Tags::look_up(std::string_view tag, const TextReader& reader) {
  if (const auto known = meanings_.find(tag); known != meanings_.end()) return known->second;
  Meaning& meaning = meanings_[std::string(tag)];
  for (const auto& [vector_tag, size] : kVectorTags) {
    if (tag == vector_tag) return meaning = {vertex_type(ALIDADE_VECTOR, size, reader)};
  }
  auto component = catalogue_.find([&](const auto& each) { return tag_of(each) == tag; });
  OwnEdgeTag own{};
  for (const OwnEdgeTag& each : kOwnEdgeTags) {
    if (component || tag != each.tag) continue;
    component = catalogue_.named(ALIDADE_FACTOR_TYPE, each.type);
    own = each;
  }
  if (!component && meanings_.size() == 1 && !resembles_tag(tag)) {
    reader.fail_here(fmt::format("the file begins with {}, which is no known g2o tag; {}{}",
                                 quoted_word(tag), kKnownFormats, catalogue_.faults()));
  }
  if (!component) {
    reader.fail_here(fmt::format("no plugin declares the g2o tag {}; load one that does{}",
                                 quoted_word(tag), catalogue_.faults()));
  }
  if (component->variable_shape != nullptr) {
    return meaning = {vertex_type(component->name, component->variable_shape->size, reader)};
  }
  EdgeType& type =
      edge_types_.emplace(tag, edge_type(*component, tag, own.size, reader)).first->second;
  type.has_offset = own.has_offset;
  return meaning = {nullptr, &type};
}

}  // namespace alidade::host::formats::g2o
