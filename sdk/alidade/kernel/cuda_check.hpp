#pragma once

#include <string>

#include <alidade/exception.hpp>
#include <cuda_runtime_api.h>

namespace alidade::kernel {

/// Each shared object has its own CUDA runtime, whose errors no other can see.
inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report this error again
  throw Error(status == cudaErrorMemoryAllocation ? ALIDADE_OUT_OF_MEMORY : ALIDADE_DEVICE_ERROR,
              "CUDA error " + std::to_string(status) + ": " + cudaGetErrorString(status));
}

}  // namespace alidade::kernel
