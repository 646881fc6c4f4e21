/// Builds a plugin's C tables from functors.
#pragma once

#include <array>
#include <exception>
#include <type_traits>

#include <alidade/factor_kernels.hpp>
#include <alidade/kernel/cpu.hpp>
#include <alidade/plugin/factor.h>
#ifdef __CUDACC__
#include <alidade/kernel/cuda.cuh>
#endif

namespace alidade {

template <class Functor>
inline const Functor kDefaultFunctor{};

template <class Functor>
class FactorType {
  static_assert(std::is_trivially_copyable_v<Functor>,
                "a functor is copied to the device as bytes, so its members must be plain data");
  static_assert(alignof(Functor) <= 16);

  static alidade_status run(const alidade_host* host, const alidade_factor_call* call) noexcept {
    try {
      if (host->device == ALIDADE_CPU) factor_kernels::run<Functor>(kernel::Cpu(*host), *call);
#ifdef __CUDACC__
      if (host->device == ALIDADE_CUDA) factor_kernels::run<Functor>(kernel::Cuda(*host), *call);
#endif
      return ALIDADE_OK;
    } catch (const std::exception& failure) {
      return host->fail(host, failure.what());
    }
  }

#ifdef __CUDACC__
  static constexpr std::uint32_t kDevices = 1U << ALIDADE_CPU | 1U << ALIDADE_CUDA;
#else
  static constexpr std::uint32_t kDevices = 1U << ALIDADE_CPU;
#endif
  static constexpr const void* default_record() {
    if constexpr (std::is_default_constructible_v<Functor> && requires { Functor::fields(); }) {
      return &kDefaultFunctor<Functor>;
    } else {
      return nullptr;
    }
  }
  static constexpr auto kFields = fields_of<Functor>();
  static constexpr alidade_record kConstants{sizeof(alidade_record),
                                             std::is_empty_v<Functor> ? 0 : int{sizeof(Functor)},
                                             kFields.data(), kFields.size(), default_record()};
  static constexpr alidade_factor_shape kShape{sizeof(alidade_factor_shape),
                                               Functor::Shape::kResiduals,
                                               Functor::Shape::kSlots.data(),
                                               Functor::Shape::kSlotCount,
                                               &kConstants,
                                               nullptr,
                                               nullptr};

 public:
  static constexpr alidade_factor_type kTable{
      {sizeof(alidade_factor_type), ALIDADE_FACTOR_TYPE, Functor::name},
      &kShape,
      kDevices,
      &run,
      &run};
};

template <class... Functors>
inline constexpr std::array<const alidade_component*, sizeof...(Functors)> kComponents{
    &FactorType<Functors>::kTable.component...};

/// The table for ALIDADE_PLUGIN, or for alidade_context_register_plugin().
template <class... Functors>
constexpr alidade_plugin make_plugin(const char* name, const char* version) {
  return {sizeof(alidade_plugin),          ALIDADE_ABI_VERSION, name, version,
          kComponents<Functors...>.data(), sizeof...(Functors)};
}

}  // namespace alidade

/// Defines the plugin's entry point, given its name, its version and its functors.
#define ALIDADE_PLUGIN(name, version, ...)                                                        \
  const alidade_plugin* alidade_plugin_entry(uint32_t /*host_abi_version*/) {                     \
    static constexpr alidade_plugin kPlugin = ::alidade::make_plugin<__VA_ARGS__>(name, version); \
    return &kPlugin;                                                                              \
  }
