/// Reductions of arrays to numbers. With a and b running over the elements that count:
///
/// - "dot": the sum of a * b.
/// - "sum": the sum of a.
/// - "norm": the square root of the sum of a * a.
/// - "ncc": the normalised cross-correlation of a and b, about their means. It is NaN if either is
///   constant or there are no elements.
///
/// They take integers of 8, 16 and 32 bits and the four floating types. The first three sum
/// integers exactly. All else is summed in double, in an order that depends only on the kind of
/// device, the type, the number of elements and the mask.
#ifndef ALIDADE_REDUCE_H
#define ALIDADE_REDUCE_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/context.h>

/// One result. This struct never grows.
typedef struct alidade_reduced {
  double value;   ///< An exact result is rounded to the nearest.
  int64_t count;  ///< Of the elements that went into it.
  int64_t exact;  ///< 1 if the result is the integer high * 2^64 + low; else all three are 0.
  uint64_t low;
  int64_t high;
} alidade_reduced;

/// Members that are not needed are zero. Each array is on the host or on the context's device, and
/// has any strides.
typedef struct alidade_reduce_job {
  uint32_t struct_size;
  int32_t count;  ///< Of the arrays in each of `a`, `b` and `masks`.
  const char* reduction;
  const alidade_array* a;  ///< All of one type.
  const alidade_array* b;  ///< Each of its a's shape and type. NULL for a reduction of one array.
  /// Of uint8, where 0 leaves an element out. A mask has its array's shape, or that without the
  /// last axis, the channels. An axis of 1 stands for all. An array of rank 0 is no mask.
  const alidade_array* masks;
  /// An array has a result for each index of its first so many axes, in order of rows.
  int32_t kept_axes;
  alidade_device_kind result_device;  ///< ALIDADE_CPU, or the kind of the context's device.
  alidade_reduced* results;           ///< Those of the first array, then of the second, ...
  int64_t result_count;               ///< Must be the number of results.
} alidade_reduce_job;

/// Returns when the results are written, unless they are on a CUDA device. Then the work is queued
/// on the context's stream, and arrays on the device must last until it is done. Host arrays are
/// always finished with. A refused argument changes no result. [one thread per context]
ALIDADE_API alidade_status alidade_reduce(alidade_context* context, const alidade_reduce_job* job,
                                          alidade_error** error);

/// The job "dot" for one pair, with the result on the host. [one thread per context]
ALIDADE_API alidade_status alidade_dot(alidade_context* context, const alidade_array* a,
                                       const alidade_array* b, alidade_reduced* result,
                                       alidade_error** error);

#endif
