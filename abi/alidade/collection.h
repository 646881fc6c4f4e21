/// A collection keeps sets of descriptors, one for each image, so that they are uploaded once and
/// matched many times. It counts as part of its context.
///
/// A set is a matrix with a descriptor in each row, on the host or the context's device, with any
/// strides. One without rows may be of any type and width. Its keypoints, which only guided
/// matching needs, are a row (x, y) of float32 or float64 for each descriptor. They are
/// rounded to float32.
#ifndef ALIDADE_COLLECTION_H
#define ALIDADE_COLLECTION_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/context.h>

enum { ALIDADE_MAX_DESCRIPTOR_BYTES = 65536 };

typedef struct alidade_collection alidade_collection;

typedef struct alidade_collection_info {
  uint32_t struct_size;
  int32_t set_count;
  int64_t device_bytes;
  int64_t host_bytes;  ///< Of the sets that found no room on the device, and are streamed to it.
} alidade_collection_info;

/// Makes an empty collection, which the caller releases. `options` are those of the owner
/// "collection". [one thread per context]
ALIDADE_API alidade_status alidade_collection_create(alidade_context* context,
                                                     const alidade_options* options,
                                                     alidade_collection** collection,
                                                     alidade_error** error);

/// [one thread per context]
ALIDADE_API void alidade_collection_release(alidade_collection* collection);

/// Copies `count` sets to the numbers from `first` on, which is at most the present number of sets.
/// They replace the sets that had those numbers. `keypoints` is NULL or has `count` arrays too.
/// The sets of one call share their memory, which is given back when the last is replaced. On
/// failure the collection is unchanged. [one thread per context]
ALIDADE_API alidade_status alidade_collection_put(alidade_collection* collection, int32_t first,
                                                  int32_t count, const alidade_array* descriptors,
                                                  const alidade_array* keypoints,
                                                  alidade_error** error);

/// [one thread per context]
ALIDADE_API alidade_status alidade_collection_describe(const alidade_collection* collection,
                                                       alidade_collection_info* info,
                                                       alidade_error** error);

#endif
