/// Conversions between arrays and DLPack's `DLTensor`. No data is copied and no ownership moves.
/// Tensors are passed as `void*` so that this header needs none of DLPack's.
#ifndef ALIDADE_DLPACK_H
#define ALIDADE_DLPACK_H

#include <alidade/array.h>

/// Describes the `DLTensor` at `tensor`. All of `*array` but its `struct_size` is written.
/// [any thread]
ALIDADE_API alidade_status alidade_array_from_dlpack(const void* tensor, alidade_array* array,
                                                     alidade_error** error);

/// Fills the `DLTensor` at `tensor`. Its shape and strides point into `extents`, which holds
/// 2 * ALIDADE_MAX_RANK values and must outlive it. [any thread]
ALIDADE_API alidade_status alidade_array_to_dlpack(const alidade_array* array, void* tensor,
                                                   int64_t* extents, alidade_error** error);

#endif
