/// Builds an initialiser's C table from its function.
#pragma once

#include <iterator>

#include <alidade/detail/dispatch.hpp>
#include <alidade/plugin/initialiser.h>

namespace alidade::detail {

template <class Initialiser>
class InitialiserType {
  struct Job {
    static void run(const kernel::Cpu& threads, const alidade_initialiser_call& call) {
      Initialiser::estimate(threads, call);
    }
    template <class Kernels>
    static void run(const Kernels& /*never*/, const alidade_initialiser_call& /*call*/) {}
  };

 public:
  static constexpr alidade_initialiser kTable{
      {sizeof(alidade_initialiser), ALIDADE_INITIALISER, Initialiser::name},
      std::data(Initialiser::kFactorTypes),
      std::size(Initialiser::kFactorTypes),
      &dispatch<Job, alidade_initialiser_call>};
};

}  // namespace alidade::detail
