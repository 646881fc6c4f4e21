/// Exact neighbour search in a point cloud, by the plugin that the context's option
/// "neighbour_index" names. Distances are computed in the positions' own type. Of equal ones, the
/// lowest row is the nearer. Points that are not finite have no neighbours and are none.
#ifndef ALIDADE_NEIGHBOURS_H
#define ALIDADE_NEIGHBOURS_H

#include <stdint.h>

#include <alidade/cloud.h>
#include <alidade/context.h>

/// It has its own copy of the positions, and counts as part of its context.
typedef struct alidade_index alidade_index;

/// Arranges x, y and z, from the host or the context's device. The caller releases the index.
/// [one thread per context]
ALIDADE_API alidade_status alidade_index_create(alidade_context* context,
                                                const alidade_cloud_view* points,
                                                alidade_index** index, alidade_error** error);

/// [one thread per context]
ALIDADE_API void alidade_index_release(alidade_index* index);

/// Finds each query's `k` nearest among the points within `max_distance`, which is inclusive and
/// may be infinite. `queries` have the points' type; NULL stands for the points themselves.
///
/// Each result may be NULL, and else has a row for each query. `rows`, of int32, and `distances`,
/// of reals, have k columns, nearest first, and are filled up with -1 and infinity. `counts` is a
/// column of int32. A k of 0 only counts, without limit. [one thread per context]
ALIDADE_API alidade_status alidade_index_search(alidade_index* index,
                                                const alidade_cloud_view* queries, int32_t k,
                                                double max_distance, const alidade_array* rows,
                                                const alidade_array* distances,
                                                const alidade_array* counts, alidade_error** error);

#endif
