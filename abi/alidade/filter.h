/// Filtering point clouds. Filters are plugins, and each owns its options under its own name.
#ifndef ALIDADE_FILTER_H
#define ALIDADE_FILTER_H

#include <stdint.h>

#include <alidade/cloud.h>
#include <alidade/context.h>

/// A filter's result, with a packed array for each field. Used again, it keeps its memory. It
/// counts as part of its context.
typedef struct alidade_cloud alidade_cloud;

/// The pointers last until the cloud is next filled or is released.
typedef struct alidade_cloud_info {
  uint32_t struct_size;
  alidade_device_kind device;  ///< Where its arrays are.
  const alidade_cloud_view* view;
  int64_t points_in;
  int64_t not_finite;  ///< The points that were dropped because x, y or z was not finite.
  int64_t reordered;   ///< 1 if the points need not be in the input's order.
  /// For each input point, the row that it went into, or -1. NULL unless an option asked for it.
  const int32_t* destinations;
} alidade_cloud_info;

/// Makes an empty cloud, which the caller releases. `device` is ALIDADE_CPU, or the kind of the
/// context's device to leave the points there. [one thread per context]
ALIDADE_API alidade_status alidade_cloud_create(alidade_context* context,
                                                alidade_device_kind device, alidade_cloud** cloud,
                                                alidade_error** error);

/// [one thread per context]
ALIDADE_API void alidade_cloud_release(alidade_cloud* cloud);

/// [one thread per context]
ALIDADE_API alidade_status alidade_cloud_describe(const alidade_cloud* cloud,
                                                  alidade_cloud_info* info, alidade_error** error);

/// Replaces the content of `output`, and returns when the work is done. Each of the input's fields
/// is on the host or the context's device. They may be the output's own, so that filters chain in
/// one cloud. Fields that the filter does not know are carried along. On failure the output is
/// unchanged. [one thread per context]
ALIDADE_API alidade_status alidade_filter_cloud(const char* filter, const alidade_cloud_view* input,
                                                const alidade_options* options,
                                                alidade_cloud* output, alidade_error** error);

#endif
