// Owners for the CUDA runtime's objects.
#pragma once

#include <memory>
#include <type_traits>

#include <alidade/kernel/cuda_check.hpp>

namespace alidade::host {

template <auto destroy>
struct Destroy {
  template <class T>
  void operator()(T* handle) const {
    destroy(handle);
  }
};

using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Destroy<cudaEventDestroy>>;
using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Destroy<cudaStreamDestroy>>;
using PinnedMemory = std::unique_ptr<char, Destroy<cudaFreeHost>>;

inline Event make_event() {
  cudaEvent_t event = nullptr;
  kernel::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return Event(event);
}

inline Stream make_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream = nullptr;
  kernel::check(cudaStreamCreateWithFlags(&stream, flags));
  return Stream(stream);
}

inline PinnedMemory make_pinned(std::size_t bytes) {
  void* memory = nullptr;
  kernel::check(cudaMallocHost(&memory, bytes));
  return PinnedMemory(static_cast<char*>(memory));
}

}  // namespace alidade::host
