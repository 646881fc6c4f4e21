/// NumPy's `.npy` files: versions 1 to 3, in either byte order, of integers, floats or bool.
#ifndef ALIDADE_NPY_H
#define ALIDADE_NPY_H

#include <alidade/array.h>
#include <alidade/error.h>

/// A file's array, in memory of its own.
typedef struct alidade_npy alidade_npy;

/// Reads a file or a pipe into a new object, which the caller releases. Bool becomes uint8 of 0
/// and 1. A saved None, which OpenCV gives for an image without features, becomes float64 of the
/// shape (0,). Nothing is ever unpickled. [any thread]
ALIDADE_API alidade_status alidade_npy_read(const char* path, alidade_npy** npy,
                                            alidade_error** error);

/// [one thread per object]
ALIDADE_API void alidade_npy_release(alidade_npy* npy);

/// The array is on the host, in the host's byte order, and packed by rows or by columns as the
/// file was. Its data last until the object is converted or released. [one thread per object]
ALIDADE_API alidade_status alidade_npy_describe(const alidade_npy* npy, alidade_array* array,
                                                alidade_error** error);

/// Changes the elements to float32 or float64, rounding to the nearest, or to uint8. A finite value
/// beyond the floats, or one that uint8 cannot hold exactly, is ALIDADE_BAD_FILE and changes
/// nothing. [one thread per object]
ALIDADE_API alidade_status alidade_npy_convert(alidade_npy* npy, alidade_element_type type,
                                               alidade_error** error);

#endif
