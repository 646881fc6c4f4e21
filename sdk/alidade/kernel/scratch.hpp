#pragma once

#include <cstdint>
#include <new>

#include <alidade/plugin/host.h>

namespace alidade::kernel {

/// Uninitialised memory on the host's device, until the present call's work is done.
template <class T>
T* scratch(const alidade_host& host, std::int64_t count) {
  void* memory = host.scratch(&host, count * static_cast<std::int64_t>(sizeof(T)));
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<T*>(memory);
}

}  // namespace alidade::kernel
