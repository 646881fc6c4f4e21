/// Exact matching of descriptors, in any number of pairs of sets at once.
///
/// A query's candidates are the train rows that the mask and the guide allow, and whose distance is
/// a number. They are ranked by distance, then by row. The options of the owner "match" keep:
///
/// - `k`: the first k. By default 1, or all if `radius` is given.
/// - `radius`, `max_distance`: those whose distance is at most that, taken as a float.
/// - `ratio`: only the first, and only if there is a second and first < ratio * second in double.
/// - `cross_check`: those whose train row ranks this query first among its own candidates.
///
/// Each rule looks at all the candidates, and a match has to pass every rule.
#ifndef ALIDADE_MATCH_H
#define ALIDADE_MATCH_H

#include <stdint.h>

#include <alidade/collection.h>

/// What to match. Members that are not needed are zero.
typedef struct alidade_match_job {
  uint32_t struct_size;
  /// Without `pairs`, each set is the query set against so many of those after it; 0 is all.
  int32_t overlap;
  /// The job's sets are those of the collection, if any, and then `set_count` more that are only
  /// read during the call. Those that are used must agree in type and width. See collection.h.
  const alidade_collection* collection;
  int32_t set_count;
  int32_t mask_count;  ///< 0, or the number of pairs.
  const alidade_array* descriptors;
  const alidade_array* keypoints;
  /// A row (query set, train set) of 32-bit or 64-bit integers for each pair.
  const alidade_array* pairs;
  /// For each pair, uint8 with a row for each query and a column for each train row, where 0
  /// forbids the match. One row or column stands for all. An array of rank 0 is no mask.
  const alidade_array* masks;
  /// For the guides "epipolar" and "homography": a row of 9 float64 or float32 for each pair, or
  /// one row or a 3 x 3 matrix for all. Stored by rows, the matrix takes a query's (x, y, 1) to its
  /// line or its point in the train image.
  const alidade_array* geometry;
} alidade_match_job;

/// Rows count from 0 in their sets. This struct never grows.
typedef struct alidade_match {
  int32_t query;
  int32_t train;
  float distance;
} alidade_match;

/// A result, which grows as needed. Used again, it keeps its memory. It counts as part of its
/// context.
typedef struct alidade_matches alidade_matches;

/// The pointers last until the result is next used or is released.
typedef struct alidade_matches_info {
  uint32_t struct_size;
  alidade_device_kind device;  ///< Where `matches` are.
  int64_t count;
  const alidade_match* matches;  ///< In order of pair, query, distance and train row.
  int64_t pair_count;
  /// Pair i has the matches from offsets[i] to below offsets[i + 1]. The host and the context's
  /// device can both read these.
  const int64_t* offsets;
  const int32_t* pairs;  ///< The query set and the train set of each pair, on the host.
} alidade_matches_info;

/// Makes an empty result, which the caller releases. `device` is ALIDADE_CPU, or the kind of the
/// context's device to leave the matches there. [one thread per context]
ALIDADE_API alidade_status alidade_matches_create(alidade_context* context,
                                                  alidade_device_kind device,
                                                  alidade_matches** matches, alidade_error** error);

/// [one thread per context]
ALIDADE_API void alidade_matches_release(alidade_matches* matches);

/// [one thread per context]
ALIDADE_API alidade_status alidade_matches_describe(const alidade_matches* matches,
                                                    alidade_matches_info* info,
                                                    alidade_error** error);

/// Replaces the content of `matches`, and returns when the work is done. A refused argument leaves
/// the result as it was, and any other failure leaves it empty. If the matches do not fit in
/// memory, the status is ALIDADE_OUT_OF_MEMORY and the message has their number.
/// [one thread per context]
ALIDADE_API alidade_status alidade_match_descriptors(const alidade_match_job* job,
                                                     const alidade_options* options,
                                                     alidade_matches* matches,
                                                     alidade_error** error);

#endif
