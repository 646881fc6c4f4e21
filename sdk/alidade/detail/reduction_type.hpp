/// Builds a reduction's C table from its functor.
#pragma once

#include <cstdint>

#include <alidade/detail/dispatch.hpp>
#include <alidade/half.hpp>
#include <alidade/reduction/cpu_reduce.hpp>
#ifdef __CUDACC__
#include <alidade/reduction/cuda_reduce.cuh>
#endif

namespace alidade::detail {

template <class Component>
concept Reduction = requires { Component::kSums; };

template <class Functor>
constexpr std::uint64_t reduced_types() {
  constexpr std::uint64_t kAll =
      ((2U << ALIDADE_FLOAT64) - 2) & ~(1U << ALIDADE_INT64 | 1U << ALIDADE_UINT64);
  if constexpr (requires { Functor::kTypes; }) {
    static_assert((Functor::kTypes & ~kAll) == 0, "64-bit integers cannot be reduced");
    return Functor::kTypes;
  } else {
    return kAll;
  }
}

template <class Functor>
struct ReduceJob {
  template <class Kernels>
  static void run(const Kernels& kernels, const alidade_reduce_call& call) {
    run_if<ALIDADE_INT8, std::int8_t>(kernels, call);
    run_if<ALIDADE_INT16, std::int16_t>(kernels, call);
    run_if<ALIDADE_INT32, std::int32_t>(kernels, call);
    run_if<ALIDADE_UINT8, std::uint8_t>(kernels, call);
    run_if<ALIDADE_UINT16, std::uint16_t>(kernels, call);
    run_if<ALIDADE_UINT32, std::uint32_t>(kernels, call);
    run_if<ALIDADE_FLOAT16, Half>(kernels, call);
    run_if<ALIDADE_BFLOAT16, Bfloat16>(kernels, call);
    run_if<ALIDADE_FLOAT32, float>(kernels, call);
    run_if<ALIDADE_FLOAT64, double>(kernels, call);
  }

  template <alidade_element_type kType, class Element, class Kernels>
  static void run_if(const Kernels& kernels, const alidade_reduce_call& call) {
    using Pass = reduction::Pass<Functor>;
    if constexpr ((reduced_types<Functor>() >> kType & 1U) != 0) {
      if (call.type != kType) return;
      Functor* refined = nullptr;
      if constexpr (reduction::HasTwoPasses<Functor>) {
        refined = kernel::scratch<Functor>(kernels.host(), call.result_count);
        reduction::run_pass<Element>(kernels, call, Pass{nullptr, refined, call.results});
      }
      reduction::run_pass<Element>(kernels, call, Pass{refined, nullptr, call.results});
    }
  }
};

template <class Functor>
struct ReductionType {
  static constexpr alidade_reduction kTable{
      {sizeof(alidade_reduction), ALIDADE_REDUCTION, Functor::name},
      kDevices,
      reduction::Paired<Functor> ? 2 : 1,
      reduced_types<Functor>(),
      &dispatch<ReduceJob<Functor>, alidade_reduce_call>};
};

}  // namespace alidade::detail
