#include <span>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "host/cli/commands.hpp"

namespace alidade::cli {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const alidade_record& record) {
  Json fields = Json::array();
  for (const alidade_field& field : std::span(record.fields, record.field_count)) {
    fields.push_back(
        {{"name", field.name}, {"type", alidade_element_name(field.type)}, {"size", field.count}});
  }
  return fields;
}

Json describe(const alidade_component_info& component) {
  Json type{{"name", component.name}, {"kind", "initialiser"}, {"devices", Json::array()}};
  if ((component.devices >> ALIDADE_CPU & 1U) != 0) type["devices"].push_back("cpu");
  if ((component.devices >> ALIDADE_CUDA & 1U) != 0) type["devices"].push_back("cuda");
  if (const alidade_variable_shape* shape = component.variable_shape) {
    type.update(
        {{"kind", "variable"}, {"size", shape->size}, {"tangent_size", shape->tangent_size}});
  }
  if (const alidade_loss_shape* shape = component.loss_shape) {
    type.update({{"kind", "loss"}, {"parameters", shape->parameter_count}});
  }
  if (const alidade_factor_shape* shape = component.factor_shape) {
    const bool repeated = shape->slot_count == ALIDADE_DYNAMIC;
    type.update({{"kind", "factor"}, {"residual_size", shape->residual_size}});
    for (const alidade_slot& slot : std::span(shape->slots, repeated ? 1 : shape->slot_count)) {
      type["variables"].push_back({{"type", slot.variable_type}, {"size", slot.size}});
    }
    type.update({{"repeated", repeated},
                 {"constants", describe(*shape->constants)},
                 {"shared", describe(*shape->shared)}});
  }
  return type;
}

std::string size_text(int size) { return size == ALIDADE_DYNAMIC ? "any" : std::to_string(size); }

/// Such as "vector[9], vector[3]" or "pixel float64[2]".
std::string blocks(const Json& list) {
  std::vector<std::string> each;
  for (const Json& block : list) {
    each.push_back(fmt::format("{}{}{}[{}]", block.value("name", ""),
                               block.contains("name") ? " " : "", block.value("type", ""),
                               size_text(block.value("size", 0))));
  }
  return each.empty() ? "none" : fmt::format("{}", fmt::join(each, ", "));
}

void print_text(const Json& plugins) {
  if (plugins.empty()) fmt::print("No plugins were found.\n");
  for (const Json& plugin : plugins) {
    fmt::print("{} {}  {}\n", plugin.value("name", ""), plugin.value("version", ""),
               plugin.value("file", ""));
    for (const Json& type : plugin["components"]) {
      fmt::print("  {} {} on {}\n", type.value("kind", ""), type.value("name", ""),
                 fmt::join(type["devices"].get<std::vector<std::string>>(), ", "));
      if (type["kind"] != "factor") continue;
      fmt::print("    residuals  {}\n    variables  {}{}\n    constants  {}\n",
                 size_text(type.value("residual_size", 0)), blocks(type["variables"]),
                 type.value("repeated", false) ? ", ..." : "", blocks(type["constants"]));
      if (!type["shared"].empty()) fmt::print("    shared     {}\n", blocks(type["shared"]));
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
