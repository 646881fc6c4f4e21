#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"

using namespace alidade::host;

namespace {

Registry& registry_of(const alidade_context* context) {
  return required(context, "context").shared->registry;
}

}  // namespace

alidade_status alidade_context_load_plugin(alidade_context* context, const char* file,
                                           alidade_error** error) {
  return guard(error, [&] { registry_of(context).load(required_text(file, "file")); });
}

alidade_status alidade_context_register_plugin(alidade_context* context,
                                               const alidade_plugin* plugin,
                                               alidade_error** error) {
  return guard(error, [&] {
    registry_of(context).add(std::make_unique<Plugin>(&required(plugin, "plugin"), ""));
  });
}

alidade_status alidade_context_discover_plugins(alidade_context* context, alidade_error** error) {
  return guard(error, [&] {
    const std::string faults = registry_of(context).discover();
    if (!faults.empty()) fail(ALIDADE_PLUGIN_ERROR, "{}", faults);
  });
}

alidade_status alidade_describe_plugin(const alidade_context* context, int32_t plugin,
                                       alidade_plugin_info* info, alidade_error** error) {
  return guard(error, [&] {
    const Plugin& found = *numbered(registry_of(context).plugins(), plugin, "plugin");
    fill(info, "info",
         {0, static_cast<std::int32_t>(found.table()->component_count), found.name(),
          found.table()->version, found.file().c_str()});
  });
}

alidade_status alidade_describe_component(const alidade_context* context, int32_t plugin,
                                          int32_t component, alidade_component_info* info,
                                          alidade_error** error) {
  return guard(error, [&] {
    const Plugin& found = *numbered(registry_of(context).plugins(), plugin, "plugin");
    fill(info, "info", numbered(found.components(), component, "component")->info());
  });
}
