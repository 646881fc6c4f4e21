/// What the tables of every kind of component have in common.
#pragma once

#include <cstdint>
#include <exception>

#include <alidade/kernel/cpu.hpp>
#ifdef __CUDACC__
#include <alidade/kernel/cuda.cuh>
#endif

namespace alidade::detail {

#ifdef __CUDACC__
constexpr std::uint32_t kDevices = 1U << ALIDADE_CPU | 1U << ALIDADE_CUDA;
#else
constexpr std::uint32_t kDevices = 1U << ALIDADE_CPU;
#endif

/// A table's entry point: calls `Job::run(kernels, call)` on the host's device.
template <class Job, class Call>
alidade_status dispatch(const alidade_host* host, const Call* call) noexcept {
  try {
    if (host->device == ALIDADE_CPU) Job::run(kernel::Cpu(*host), *call);
#ifdef __CUDACC__
    if (host->device == ALIDADE_CUDA) Job::run(kernel::Cuda(*host), *call);
#endif
    return ALIDADE_OK;
  } catch (const std::exception& failure) {
    return host->fail(host, failure.what());
  }
}

/// The job of calling `Body{call}(i)` for each of a call's elements.
template <class Body>
struct ForEach {
  template <class Kernels, class Call>
  static void run(const Kernels& kernels, const Call& call) {
    kernels.for_each(call.count, Body{call});
  }
};

template <class Component>
constexpr const char* g2o_tag_of() {
  if constexpr (requires { Component::g2o_tag; }) {
    return Component::g2o_tag;
  } else {
    return nullptr;
  }
}

}  // namespace alidade::detail
