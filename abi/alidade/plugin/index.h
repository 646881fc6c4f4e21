/// A neighbour index: it arranges a cloud's positions, and finds exactly those nearest to a query.
///
/// A squared distance is fma(dz, dz, fma(dy, dy, dx * dx)) in the positions' own type. Of equal
/// ones, the lowest row is the nearer. Points that are not finite have no neighbours and are none.
#ifndef ALIDADE_PLUGIN_INDEX_H
#define ALIDADE_PLUGIN_INDEX_H

#include <stdint.h>

#include <alidade/cloud.h>
#include <alidade/plugin/entry.h>
#include <alidade/plugin/host.h>

typedef struct alidade_index_build alidade_index_build;

/// Its functions are for the calling thread. Those that give memory may give NULL and fail the
/// call.
struct alidade_index_build {
  uint32_t struct_size;
  /// x, y and z in this order, of rank 2 and on the host's device. There may be no points. They
  /// last only for the call's work.
  const alidade_cloud_view* points;
  void* state;  ///< Out: `state_size` bytes of host memory, aligned to 16.
  /// Returns memory on the device that lasts as long as the index.
  void* (*keep)(const alidade_index_build* call, int64_t bytes);
  /// Returns scratch that the device can write and the calling thread can read after `wait`.
  void* (*report)(const alidade_index_build* call, int64_t bytes);
  /// Waits for the call's queued work.
  alidade_status (*wait)(const alidade_index_build* call);
};

/// A query's neighbours are the `k` nearest of the points within `max_distance`, inclusive.
typedef struct alidade_search {
  uint32_t struct_size;
  int32_t k;  ///< 0 takes all, and then there are no lists.
  double max_distance;
  /// As the index's points were given, and of their type; NULL for those points themselves, each of
  /// which is then its own neighbour.
  const alidade_cloud_view* queries;

  /// The rest are out, each NULL or packed on the device with a row for each query. The two lists
  /// have k columns, nearest first, and are filled up with -1 and infinity.
  int32_t* rows;
  double* distances;
  int32_t* counts;
  double* distance_sums;
  /// xx, xy, xz, yy, yz and zz of the neighbours about their mean, over their count; NaN for none.
  double* covariances;
} alidade_search;

typedef struct alidade_neighbour_index {
  alidade_component component;  ///< Of the kind ALIDADE_NEIGHBOUR_INDEX.
  uint32_t devices;             ///< Bit `1 << kind` for each device kind that it runs on.
  int32_t state_size;
  /// Neither may throw. [any thread: separate contexts may call at once]
  alidade_status (*build)(const alidade_host* host, const alidade_index_build* call);
  alidade_status (*search)(const alidade_host* host, const void* state, const alidade_search* call);
} alidade_neighbour_index;

#endif
