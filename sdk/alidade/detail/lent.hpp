/// The services that several kinds of call lend, with their failures thrown.
#pragma once

#include <new>

#include <alidade/exception.hpp>

namespace alidade::detail {

template <class T>
T* given(T* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

/// The host has kept the cause.
inline void served(alidade_status status) {
  if (status != ALIDADE_OK) throw Error(ALIDADE_DEVICE_ERROR, "a service of the host's failed");
}

template <class T, class Call, class Work>
T report_of(const Call& call, const Work& work) {
  auto* report = static_cast<T*>(given(call.report(&call, sizeof(T))));
  work(report);
  served(call.wait(&call));
  return *report;
}

}  // namespace alidade::detail
