/// Builds a plugin's C tables from its components, of every kind.
#pragma once

#include <array>

#include <alidade/detail/factor_type.hpp>
#include <alidade/detail/filter_type.hpp>
#include <alidade/detail/index_type.hpp>
#include <alidade/detail/initialiser_type.hpp>
#include <alidade/detail/loss_type.hpp>
#include <alidade/detail/matcher_type.hpp>
#include <alidade/detail/reduction_type.hpp>
#include <alidade/detail/variable_type.hpp>

namespace alidade {

template <class Component>
constexpr const alidade_component* table_of() {
  if constexpr (requires { typename Component::Shape; }) {
    return &detail::FactorType<Component>::kTable.component;
  } else if constexpr (requires { Component::kFactorTypes; }) {
    return &detail::InitialiserType<Component>::kTable.component;
  } else if constexpr (detail::Filter<Component>) {
    return &detail::FilterType<Component>::kTable.component;
  } else if constexpr (detail::NeighbourIndex<Component>) {
    return &detail::IndexType<Component>::kTable.component;
  } else if constexpr (detail::Matcher<Component>) {
    return &detail::MatcherType<Component>::kTable.component;
  } else if constexpr (detail::Reduction<Component>) {
    return &detail::ReductionType<Component>::kTable.component;
  } else if constexpr (Manifold<Component>) {
    return &detail::VariableType<Component>::kTable.component;
  } else {
    static_assert(
        detail::LossFunction<Component>,
        "a factor type needs a Shape, a variable type a kTangentSize, a metric an "
        "Element, a reduction a kSums, and a loss an operator()(double chi2, double* rho) const");
    return &detail::LossType<Component>::kTable.component;
  }
}

template <class... Components>
inline constexpr std::array<const alidade_component*, sizeof...(Components)> kComponents{
    table_of<Components>()...};

/// The table for ALIDADE_PLUGIN, or for alidade_context_register_plugin().
template <class... Components>
constexpr alidade_plugin make_plugin(const char* name, const char* version) {
  return {
      sizeof(alidade_plugin), ALIDADE_ABI_VERSION, name, version, kComponents<Components...>.data(),
      sizeof...(Components)};
}

}  // namespace alidade

/// Defines the plugin's entry point, given its name, its version and its components in any mix.
#define ALIDADE_PLUGIN(name, version, ...)                                                        \
  const alidade_plugin* alidade_plugin_entry(uint32_t /*host_abi_version*/) {                     \
    static constexpr alidade_plugin kPlugin = ::alidade::make_plugin<__VA_ARGS__>(name, version); \
    return &kPlugin;                                                                              \
  }
