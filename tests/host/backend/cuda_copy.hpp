#pragma once

#include <memory>
#include <vector>

#include <alidade/array.h>
#include <alidade/kernel/cuda_check.hpp>

#include "host/backend/cuda/handles.hpp"

namespace alidade::test {

/// A copy of a vector on the device, which `array` then describes.
class DeviceCopy {
 public:
  template <class T>
  DeviceCopy(const std::vector<T>& values, alidade_array host_array, cudaStream_t stream)
      : array(host_array) {
    kernel::check(cudaMalloc(&array.data, values.size() * sizeof(T)));
    memory_.reset(array.data);
    kernel::check(cudaMemcpyAsync(array.data, values.data(), values.size() * sizeof(T),
                                  cudaMemcpyHostToDevice, stream));
    array.device = ALIDADE_CUDA;
  }

  alidade_array array;

 private:
  std::unique_ptr<void, host::Destroy<cudaFree>> memory_;
};

}  // namespace alidade::test
