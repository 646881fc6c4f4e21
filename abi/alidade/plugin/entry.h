/// A plugin's one exported symbol and its table of components. All tables are static and constant.
#ifndef ALIDADE_PLUGIN_ENTRY_H
#define ALIDADE_PLUGIN_ENTRY_H

#include <stdint.h>

#include <alidade/linkage.h>
#include <alidade/plugins.h>
#include <alidade/version.h>

/// The first member of every kind's table, such as alidade_factor_type.
typedef struct alidade_component {
  uint32_t struct_size;  ///< Of the whole table.
  alidade_component_kind kind;
  const char* name;  ///< Unique in a context; by habit "plugin.thing".
} alidade_component;

/// The first two members keep their places in every ABI version.
typedef struct alidade_plugin {
  uint32_t struct_size;
  uint32_t abi_version;  ///< ALIDADE_ABI_VERSION as the plugin was built.
  const char* name;
  const char* version;
  const alidade_component* const* components;
  int64_t component_count;
} alidade_plugin;

/// Defined by the plugin. It is given the host's ABI version, so that one file can serve several.
/// It may be called more than once. [any thread]
ALIDADE_API const alidade_plugin* alidade_plugin_entry(uint32_t host_abi_version);

#endif
