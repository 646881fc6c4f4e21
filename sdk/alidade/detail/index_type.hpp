/// Builds a neighbour index's C table from its functions.
#pragma once

#include <cstring>
#include <type_traits>

#include <alidade/detail/dispatch.hpp>
#include <alidade/plugin/index.h>

namespace alidade::detail {

template <class Component>
concept NeighbourIndex = requires { typename Component::Arrangement; };

template <class Component>
class IndexType {
  using Arrangement = typename Component::Arrangement;
  static_assert(std::is_trivially_copyable_v<Arrangement> && alignof(Arrangement) <= 16);

  struct Build {
    template <class Kernels>
    static void run(const Kernels& kernels, const alidade_index_build& call) {
      const Arrangement arranged = Component::build(kernels, call);
      std::memcpy(call.state, &arranged, sizeof arranged);
    }
  };
  struct Search {
    const Arrangement* arranged;
    const alidade_search* call;

    template <class Kernels>
    static void run(const Kernels& kernels, const Search& job) {
      Component::search(kernels, *job.arranged, *job.call);
    }
  };
  static alidade_status search(const alidade_host* host, const void* state,
                               const alidade_search* call) {
    const Search job{static_cast<const Arrangement*>(state), call};
    return dispatch<Search>(host, &job);
  }

 public:
  static constexpr alidade_neighbour_index kTable{
      {sizeof(alidade_neighbour_index), ALIDADE_NEIGHBOUR_INDEX, Component::name},
      kDevices,
      sizeof(Arrangement),
      &dispatch<Build, alidade_index_build>,
      &search};
};

}  // namespace alidade::detail
