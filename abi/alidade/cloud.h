/// A point cloud, as named fields with a row for each point.
///
/// These names have a meaning. Each is of rank 1, and any may be absent.
///
///   x, y, z                       The position: all float32, or all float64. NaN marks a gap.
///   normal_x, normal_y, normal_z  A unit normal, in float32 or float64.
///   red, green, blue, alpha       Full at 255 in uint8, at 65535 in uint16, and at 1 in a float.
///   label                         An integer that names a class or an object.
///   intensity                     The strength of the return, of any type and in any unit.
///
/// PCL packs a colour into four bytes called `rgb` or `rgba`. Those are uint8 fields without a
/// copy: blue is at byte 0, green at 1, red at 2 and alpha at 3, and the stride is the point's
/// size.
#ifndef ALIDADE_CLOUD_H
#define ALIDADE_CLOUD_H

#include <stdint.h>

#include <alidade/array.h>

/// It never owns its memory. A field has the shape (point_count) or (point_count, columns), any
/// element type and any strides. Names differ from each other, and have no control characters.
typedef struct alidade_cloud_view {
  uint32_t struct_size;
  int32_t field_count;
  int64_t point_count;
  const alidade_named_array* fields;
} alidade_cloud_view;

#endif
