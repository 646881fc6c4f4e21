/// Loading and listing plugins. A plugin stays loaded for the life of the process.
///
/// The search path is the context's option "plugin_path", then the variable ALIDADE_PLUGIN_PATH,
/// then the folder `alidade/plugins-<ABI version>` beside the library. The first two are lists
/// joined by ':'. The working directory is never searched: entries that are not absolute are
/// refused in the option and passed over in the variable.
#ifndef ALIDADE_PLUGINS_H
#define ALIDADE_PLUGINS_H

#include <stdint.h>

#include <alidade/context.h>
#include <alidade/factor_shape.h>
#include <alidade/loss_shape.h>

struct alidade_plugin;

typedef uint32_t alidade_component_kind;
enum {
  ALIDADE_FACTOR_TYPE = 1,
  ALIDADE_VARIABLE_TYPE = 2,
  ALIDADE_LOSS = 3,
  ALIDADE_INITIALISER = 4,
  ALIDADE_MATCHER = 5,
  ALIDADE_REDUCTION = 6,
  ALIDADE_FILTER = 7,
  ALIDADE_NEIGHBOUR_INDEX = 8
};

/// The pointers in these two structs live as long as the context.
typedef struct alidade_plugin_info {
  uint32_t struct_size;
  int32_t component_count;
  const char* name;
  const char* version;
  const char* file;  ///< "" for a plugin that the program registered itself.
} alidade_plugin_info;

typedef struct alidade_component_info {
  uint32_t struct_size;
  alidade_component_kind kind;
  const char* name;
  uint32_t devices;  ///< Bit `1 << kind` for each device kind it runs on.
  /// Each is NULL unless the component is of its kind. A factor shape's two records are never NULL.
  const alidade_factor_shape* factor_shape;
  const alidade_variable_shape* variable_shape;
  const alidade_loss_shape* loss_shape;
  uint64_t element_types;  ///< Of a matcher or a reduction: bit `1 << type` for each it takes.
  int64_t array_count;     ///< Of a reduction: 1 or 2.
} alidade_component_info;

/// Loads the plugin `file`: a path if it holds a '/', or else a file on the search path, with or
/// without ".so". Loading a file again does nothing. On failure nothing is added.
/// [one thread per context]
ALIDADE_API alidade_status alidade_context_load_plugin(alidade_context* context, const char* file,
                                                       alidade_error** error);

/// Adds a plugin that is part of the program. `plugin` and all that it points to must outlive the
/// context and its graphs. On failure nothing is added. [one thread per context]
ALIDADE_API alidade_status alidade_context_register_plugin(alidade_context* context,
                                                           const struct alidade_plugin* plugin,
                                                           alidade_error** error);

/// Loads every ".so" file on the search path, except plugins whose name is taken already. It loads
/// all that it can, then fails if any file was at fault, naming each. The first use of an unknown
/// type does this search by itself. [one thread per context]
ALIDADE_API alidade_status alidade_context_discover_plugins(alidade_context* context,
                                                            alidade_error** error);

/// Describes the loaded plugins in the order of loading, and their components. Each fails with
/// ALIDADE_NOT_FOUND past the last. [one thread per context]
ALIDADE_API alidade_status alidade_describe_plugin(const alidade_context* context, int32_t plugin,
                                                   alidade_plugin_info* info,
                                                   alidade_error** error);
ALIDADE_API alidade_status alidade_describe_component(const alidade_context* context,
                                                      int32_t plugin, int32_t component,
                                                      alidade_component_info* info,
                                                      alidade_error** error);

#endif
