/// What lets one source compile for the CPU and for CUDA.
#pragma once

// The C++ forms of these two put every overload of abs, sqrt and the rest in the global namespace,
// where a functor's unqualified calls on doubles find them.
#include <math.h>    // NOLINT(modernize-deprecated-headers)
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)

/// ALIDADE_FN marks a function that kernels call.
#ifdef __CUDACC__
#define ALIDADE_FN __host__ __device__ __forceinline__
#else
#define ALIDADE_FN inline
#endif

/// ALIDADE_UNROLL goes before a loop of fixed length over a local array. Left rolled, such a loop
/// moves the array out of registers, which makes a kernel 10 to 20 times slower.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define ALIDADE_UNROLL _Pragma("unroll")
#else
#ifdef __CUDACC__
#pragma nv_diag_suppress 1675  // nvcc does not know the pragma, but passes it on to GCC
#endif
#define ALIDADE_UNROLL _Pragma("GCC unroll 32")
#endif
