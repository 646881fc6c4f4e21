#include <span>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "host/cli/commands.hpp"

namespace alidade::cli {
namespace {

using Json = nlohmann::ordered_json;

/// In the order of their codes, from 1.
constexpr std::array kKinds{"factor",  "variable",  "loss",   "initialiser",
                            "matcher", "reduction", "filter", "index"};

Json size_of(std::int64_t size) { return size == ALIDADE_DYNAMIC ? Json("dynamic") : Json(size); }

Json tag_of(const char* tag) { return tag != nullptr ? Json(tag) : Json(); }

Json fields_of(const alidade_record& record) {
  Json fields = Json::array();
  for (const alidade_field& field : std::span(record.fields, record.field_count)) {
    fields.push_back({{"name", field.name},
                      {"type", alidade_element_name(field.type)},
                      {"size", size_of(field.count)}});
  }
  return fields;
}

Json describe(const alidade_factor_shape& shape) {
  Json slots = Json::array();
  const bool any_count = shape.slot_count == ALIDADE_DYNAMIC;
  for (const alidade_slot& slot : std::span(shape.slots, any_count ? 1 : shape.slot_count)) {
    slots.push_back({{"type", slot.variable_type}, {"size", size_of(slot.size)}});
  }
  return {{"residual_size", size_of(shape.residual_size)},
          {"variable_count", size_of(shape.slot_count)},
          {"variables", slots},
          {"constants", fields_of(*shape.constants)},
          {"shared", fields_of(*shape.shared)},
          {"g2o_tag", tag_of(shape.g2o_tag)}};
}

Json describe(const alidade_component_info& component) {
  Json all{{"name", component.name},
           {"kind", component.kind - 1 < kKinds.size() ? kKinds[component.kind - 1] : "component"},
           {"devices", Json::array()}};
  if ((component.devices >> ALIDADE_CPU & 1U) != 0) all["devices"].push_back("cpu");
  if ((component.devices >> ALIDADE_CUDA & 1U) != 0) all["devices"].push_back("cuda");
  if (component.factor_shape != nullptr) all.update(describe(*component.factor_shape));
  if (const alidade_variable_shape* shape = component.variable_shape) {
    all["size"] = shape->size;
    all["tangent_size"] = shape->tangent_size;
    all["g2o_tag"] = tag_of(shape->g2o_tag);
  }
  if (component.loss_shape != nullptr) all["parameters"] = component.loss_shape->parameter_count;
  if (component.array_count != 0) all["arrays"] = component.array_count;
  if (component.element_types != 0) all["types"] = element_names(component.element_types);
  return all;
}

/// A list of blocks reads as "vector[9], vector[3]" or "pixel float64[2]".
std::string as_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_object()) {
    return fmt::format("{}{}{}[{}]", value.value("name", ""), value.contains("name") ? " " : "",
                       value.value("type", ""), as_text(value["size"]));
  }
  if (!value.is_array()) return value.dump();
  std::string text;
  for (const Json& each : value) text += (text.empty() ? "" : ", ") + as_text(each);
  return text;
}

void print_text(const Json& plugins) {
  constexpr std::pair<const char*, const char*> kRows[] = {{"residual_size", "residuals"},
                                                           {"variables", "variables"},
                                                           {"constants", "constants"},
                                                           {"shared", "shared"},
                                                           {"size", "size"},
                                                           {"tangent_size", "tangent"},
                                                           {"parameters", "parameters"},
                                                           {"g2o_tag", "g2o tag"},
                                                           {"arrays", "arrays"},
                                                           {"types", "takes"}};
  if (plugins.empty()) fmt::print("No plugins were found.\n");
  for (const Json& plugin : plugins) {
    fmt::print("{} {}  {}\n", plugin.value("name", ""), plugin.value("version", ""),
               plugin.value("file", ""));
    for (const Json& component : plugin["components"]) {
      fmt::print("  {} {} on {}\n", as_text(component["kind"]), as_text(component["name"]),
                 as_text(component["devices"]));
      const bool any_count = component.value("variable_count", Json()).is_string();
      for (const auto& [key, label] : kRows) {
        const Json value = component.value(key, Json());
        if (value.empty()) continue;
        fmt::print("    {:11}{}{}\n", label,
                   any_count && std::string_view(key) == "variables" ? "any number of " : "",
                   as_text(value));
      }
    }
  }
}

}  // namespace

void list_plugins(const SharedFlags& shared) {
  Context context =
      open_context(checked_options("context", shared.context).set("expected_factors", 1), shared);
  // Files at fault are logged, and the rest are still worth listing.
  const bool sound = alidade_context_discover_plugins(context.get(), nullptr) == ALIDADE_OK;

  Json plugins = Json::array();
  for (const alidade_plugin_info& plugin : context.plugins()) {
    Json components = Json::array();
    for (const auto& component : context.components(static_cast<int>(plugins.size()))) {
      components.push_back(describe(component));
    }
    plugins.push_back({{"name", plugin.name},
                       {"version", plugin.version},
                       {"file", plugin.file},
                       {"components", components}});
  }
  if (shared.json) {
    print_json({{"plugins", plugins}});
  } else {
    print_text(plugins);
  }
  if (!sound) throw std::runtime_error("some plugins on the search path cannot be used");
}

}  // namespace alidade::cli
