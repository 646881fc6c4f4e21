#include <span>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "host/cli/commands.hpp"

namespace alidade::cli {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const alidade_component_info& component) {
  const alidade_factor_shape& shape = *component.factor_shape;
  Json type{{"name", component.name},     {"kind", "factor"},
            {"devices", Json::array()},   {"residual_size", shape.residual_size},
            {"variables", Json::array()}, {"constants", Json::array()}};
  if ((component.devices >> ALIDADE_CPU & 1U) != 0) type["devices"].push_back("cpu");
  if ((component.devices >> ALIDADE_CUDA & 1U) != 0) type["devices"].push_back("cuda");
  for (const alidade_slot& slot : std::span(shape.slots, shape.slot_count)) {
    type["variables"].push_back({{"type", slot.variable_type}, {"size", slot.size}});
  }
  for (const alidade_field& field :
       std::span(shape.constants->fields, shape.constants->field_count)) {
    type["constants"].push_back(
        {{"name", field.name}, {"type", alidade_element_name(field.type)}, {"size", field.count}});
  }
  return type;
}

/// Such as "vector[9], vector[3]" or "pixel float64[2]".
std::string blocks(const Json& list) {
  std::vector<std::string> each;
  for (const Json& block : list) {
    each.push_back(fmt::format("{}{}{}[{}]", block.value("name", ""),
                               block.contains("name") ? " " : "", block.value("type", ""),
                               block.value("size", 0)));
  }
  return each.empty() ? "none" : fmt::format("{}", fmt::join(each, ", "));
}

void print_text(const Json& plugins) {
  if (plugins.empty()) fmt::print("No plugins were found.\n");
  for (const Json& plugin : plugins) {
    fmt::print("{} {}  {}\n", plugin.value("name", ""), plugin.value("version", ""),
               plugin.value("file", ""));
    for (const Json& type : plugin["components"]) {
      fmt::print(
          "  factor {} on {}\n    residuals  {}\n    variables  {}\n    constants  {}\n",
          type.value("name", ""), fmt::join(type["devices"].get<std::vector<std::string>>(), ", "),
          type.value("residual_size", 0), blocks(type["variables"]), blocks(type["constants"]));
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
