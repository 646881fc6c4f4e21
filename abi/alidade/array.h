/// The one descriptor for bulk data, on the host or a device. It never owns its memory.
#ifndef ALIDADE_ARRAY_H
#define ALIDADE_ARRAY_H

#include <stdint.h>

#include <alidade/device.h>

typedef uint32_t alidade_element_type;
enum {
  ALIDADE_INT8 = 1,
  ALIDADE_INT16 = 2,
  ALIDADE_INT32 = 3,
  ALIDADE_INT64 = 4,
  ALIDADE_UINT8 = 5,
  ALIDADE_UINT16 = 6,
  ALIDADE_UINT32 = 7,
  ALIDADE_UINT64 = 8,
  ALIDADE_FLOAT16 = 9,
  ALIDADE_BFLOAT16 = 10,
  ALIDADE_FLOAT32 = 11,
  ALIDADE_FLOAT64 = 12
};

enum { ALIDADE_MAX_RANK = 4 };

/// Element (i, j, ...) is at `data + i * strides[0] + j * strides[1] + ...`, in bytes. Strides may
/// be negative, or zero in an array that is only read. Elements are aligned to their size.
typedef struct alidade_array {
  uint32_t struct_size;
  alidade_element_type type;
  void* data;  ///< May be NULL if there are no elements.
  alidade_device_kind device;
  int32_t device_index;
  int64_t rank;
  int64_t shape[ALIDADE_MAX_RANK];
  int64_t strides[ALIDADE_MAX_RANK];
} alidade_array;

/// The bytes of one element; 0 for an unknown type. [any thread]
ALIDADE_API int64_t alidade_element_size(alidade_element_type type);

/// A static name such as "float64"; "unknown" for an unknown type. [any thread]
ALIDADE_API const char* alidade_element_name(alidade_element_type type);

/// Describes a packed host matrix stored by rows. For a view of structs, set `strides[0]`
/// afterwards; for device memory, `device` and `device_index`. [any thread]
static inline alidade_array alidade_matrix(const void* data, alidade_element_type type,
                                           int64_t rows, int64_t columns) {
  const int64_t size = alidade_element_size(type);
  const alidade_array array = {
      sizeof(alidade_array),       type, (void*)data, ALIDADE_CPU, 0, 2, {rows, columns, 0, 0},
      {columns * size, size, 0, 0}};
  return array;
}

/// An array that fills the field of that name.
typedef struct alidade_named_array {
  uint32_t struct_size;
  const char* name;
  const alidade_array* values;
} alidade_named_array;

#endif
