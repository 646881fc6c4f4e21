/// A filter: it makes a cloud from a cloud. It chooses the points and writes the fields that it
/// changes, and the host carries the other fields along.
#ifndef ALIDADE_PLUGIN_FILTER_H
#define ALIDADE_PLUGIN_FILTER_H

#include <stdint.h>

#include <alidade/cloud.h>
#include <alidade/options.h>
#include <alidade/plugin/entry.h>
#include <alidade/plugin/host.h>
#include <alidade/plugin/index.h>

/// An option, within its range or choices. This struct never grows.
typedef struct alidade_option_value {
  const char* text;       ///< Of a text; else "".
  const double* numbers;  ///< One for a number, any for a list, and a text's place in its choices.
  int64_t count;
} alidade_option_value;

/// This struct never grows.
typedef struct alidade_filter_counts {
  int32_t points;  ///< Of the output.
  int32_t not_finite;
  int32_t reordered;  ///< 1 if the points need not be in the input's order.
  /// The calling thread may set 1 if nothing was queued after the last `wait`, to spare another.
  int32_t finished;
} alidade_filter_counts;

typedef struct alidade_filter_call alidade_filter_call;

/// Its functions are for the calling thread. Those that give memory give it on the host's device,
/// or else give NULL and fail the call.
struct alidade_filter_call {
  uint32_t struct_size;
  /// Its arrays have rank 2 and are on the host's device. It has x, y and z, all float32 or all
  /// float64. It may have no points.
  const alidade_cloud_view* input;
  const alidade_option_value* options;  ///< In the order of the filter's table.
  /// Starts as all points and zeros. Both the calling thread and the device's work can write it.
  alidade_filter_counts* counts;

  /// Gives the output other points than the input's, at most `capacity` of them. Returns a list to
  /// fill with the input row of each, which need not be filled if every field is written. It comes
  /// before any `write`.
  int32_t* (*choose)(const alidade_filter_call* call, int32_t capacity);
  /// Returns packed room for a field with a row for each point, or for the capacity. It replaces
  /// the input's field of that name, or else follows the others.
  void* (*write)(const alidade_filter_call* call, const char* name, alidade_element_type type,
                 int64_t columns);
  /// Returns room for alidade_cloud_info.destinations.
  int32_t* (*destinations)(const alidade_filter_call* call);
  /// Returns scratch that the device can write and the calling thread can read after `wait`.
  void* (*report)(const alidade_filter_call* call, int64_t bytes);
  /// Waits for the call's queued work.
  alidade_status (*wait)(const alidade_filter_call* call);
  /// Like the host's `fail`, where the fault is in the caller's cloud or options.
  alidade_status (*refuse)(const alidade_filter_call* call, const char* message);
  /// Queues a search among the input's points, in the context's neighbour index.
  alidade_status (*search)(const alidade_filter_call* call, const alidade_search* search);
};

typedef struct alidade_filter {
  alidade_component component;  ///< Of the kind ALIDADE_FILTER.
  uint32_t devices;             ///< Bit `1 << kind` for each device kind that it runs on.
  int32_t option_count;
  const alidade_option_info* options;
  /// Must not throw. [any thread: separate contexts may call at once]
  alidade_status (*run)(const alidade_host* host, const alidade_filter_call* call);
} alidade_filter;

#endif
