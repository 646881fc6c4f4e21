/// Builds a filter's C table from its function.
#pragma once

#include <iterator>

#include <alidade/detail/dispatch.hpp>
#include <alidade/exception.hpp>
#include <alidade/plugin/filter.h>

namespace alidade::detail {

template <class Component>
concept Filter = requires { Component::kOptions; };

template <class Component>
class FilterType {
  struct Job {
    template <class Kernels>
    static void run(const Kernels& kernels, const alidade_filter_call& call) {
      try {
        Component::run(kernels, call);
      } catch (const Error& failure) {
        if (failure.status() != ALIDADE_INVALID_ARGUMENT) throw;
        call.refuse(&call, failure.what());
      }
    }
  };

 public:
  static constexpr alidade_filter kTable{{sizeof(alidade_filter), ALIDADE_FILTER, Component::name},
                                         kDevices,
                                         static_cast<std::int32_t>(std::size(Component::kOptions)),
                                         std::data(Component::kOptions),
                                         &dispatch<Job, alidade_filter_call>};
};

}  // namespace alidade::detail
