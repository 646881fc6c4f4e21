/// Files of point clouds: PCD, PLY, uncompressed LAS, KITTI's `.bin`, and lists of points as text.
#ifndef ALIDADE_CLOUD_FILE_H
#define ALIDADE_CLOUD_FILE_H

#include <stdint.h>

#include <alidade/cloud.h>
#include <alidade/error.h>
#include <alidade/options.h>

/// A file's points, in memory of their own, and what else the file said. It never changes, and all
/// that it hands out lasts until it is released.
typedef struct alidade_cloud_file alidade_cloud_file;

typedef struct alidade_cloud_file_info {
  uint32_t struct_size;
  int32_t las_point_format;  ///< From 0 to 10, or -1 for any other kind of file.
  const char* format;        ///< As the option `format` spells it.
  const char* encoding;      ///< "ascii", "binary" or "compressed".
  const char* passed_over;   ///< For a message: what was not read, such as a mesh's faces; or "".
  int64_t width;             ///< An organised cloud has `height` rows of `width` points.
  int64_t height;            ///< 1 if the cloud is not organised.
  double viewpoint[7];       ///< The sensor's pose in PCD's order: x, y, z, qw, qx, qy, qz.
  double las_scale[3];       ///< Zero for any other kind of file.
  double las_offset[3];      ///< The view's positions have the scale and the offset applied.
} alidade_cloud_file_info;

/// A variable-length record of a LAS file. Those of the user "LASF_Projection" give the coordinate
/// system: number 2112 as well-known text, and 34735 to 34737 as GeoTIFF keys.
typedef struct alidade_las_record {
  uint32_t struct_size;
  int32_t number;
  const char* user;
  const char* description;
  const void* data;
  int64_t size;
} alidade_las_record;

/// Reads a file or a pipe into a new object, which the caller releases. Fields get the names and
/// types of cloud.h where they have such a meaning. The options are "cloud_read"'s. [any thread]
ALIDADE_API alidade_status alidade_cloud_file_read(const char* path, const alidade_options* options,
                                                   alidade_cloud_file** file,
                                                   alidade_error** error);

/// [one thread per object]
ALIDADE_API void alidade_cloud_file_release(alidade_cloud_file* file);

/// The fields are on the host, and must not be written to. [any thread]
ALIDADE_API alidade_status alidade_cloud_file_view(const alidade_cloud_file* file,
                                                   alidade_cloud_view* view, alidade_error** error);

/// [any thread]
ALIDADE_API alidade_status alidade_cloud_file_describe(const alidade_cloud_file* file,
                                                       alidade_cloud_file_info* info,
                                                       alidade_error** error);

/// Describes record number `index`, or fails with ALIDADE_NOT_FOUND past the last. [any thread]
ALIDADE_API alidade_status alidade_cloud_file_las_record(const alidade_cloud_file* file,
                                                         int32_t index, alidade_las_record* record,
                                                         alidade_error** error);

/// Writes a cloud in host memory. The file appears whole or not at all. A field or a value that the
/// format cannot hold is ALIDADE_INVALID_ARGUMENT, unless the option `drop` allows its loss.
///
/// `like` may be NULL. What it said beside its points is carried over where the format has a place
/// for it; the width and height only if the number of points is the same, and the option
/// `organised` allows it. The options are
/// "cloud_write"'s. [any thread]
ALIDADE_API alidade_status alidade_cloud_file_write(const char* path,
                                                    const alidade_cloud_view* cloud,
                                                    const alidade_cloud_file* like,
                                                    const alidade_options* options,
                                                    alidade_error** error);

#endif
