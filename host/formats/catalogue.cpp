#include "host/formats/catalogue.hpp"

#include <alidade/client/call.hpp>

namespace alidade::host::formats {

std::optional<alidade_component_info> Catalogue::find_loaded(const Test& wanted) const {
  auto plugin = blank<alidade_plugin_info>();
  for (int i = 0; alidade_describe_plugin(context_, i, &plugin, nullptr) == ALIDADE_OK; ++i) {
    for (int k = 0; k < plugin.component_count; ++k) {
      auto component = blank<alidade_component_info>();
      call(alidade_describe_component, context_, i, k, &component);
      if (wanted(component)) return component;
    }
  }
  return std::nullopt;
}

std::optional<alidade_component_info> Catalogue::find(const Test& wanted) {
  if (auto found = find_loaded(wanted); found || searched_) return found;
  searched_ = true;
  try {
    call(alidade_context_discover_plugins, context_);
  } catch (const Error& error) {
    // The sound plugins are loaded all the same.
    faults_ = std::string("\n") + error.what();
  }
  return find_loaded(wanted);
}

std::optional<alidade_component_info> Catalogue::named(alidade_component_kind kind,
                                                       std::string_view name) {
  return find([&](const alidade_component_info& component) {
    return component.kind == kind && component.name == name;
  });
}

}  // namespace alidade::host::formats
