/// The per-factor logic for a functor whose sizes are set at run time.
#pragma once

#include <algorithm>
#include <cstdint>

#include <alidade/detail/functors.hpp>
#include <alidade/dynamic.hpp>

namespace alidade::detail {

template <class T>
ALIDADE_FN Residuals<T> zeroed_residuals(const DynamicPass& pass) {
  const Residuals<T> residuals(pass);
  for (int row = 0; row < residuals.size(); ++row) residuals.set(row, 0.0);
  return residuals;
}

template <class T, class Functor>
ALIDADE_FN void run_pass(const Functors<Functor>& functors, const DynamicPass& pass) {
  const Residuals<T> residuals = zeroed_residuals<T>(pass);
  if (!functors.evaluate(pass.factor, Variables<T>(pass), residuals)) residuals.set(0, NAN);
}

template <class Functor>
struct DynamicEvaluate {
  Functors<Functor> functors;
  DynamicArrays arrays;

  ALIDADE_FN void operator()(std::int64_t factor) const {
    run_pass<double>(functors, {&arrays, factor});
  }
};

ALIDADE_FN int passes_over(int columns) {
  return (columns + DynamicPass::kColumns - 1) / DynamicPass::kColumns;
}

/// An element is one pass of one factor, so that a few large factors still fill a GPU.
template <class Functor>
struct DynamicDifferentiate {
  Functors<Functor> functors;
  DynamicArrays arrays;
  int passes;

  ALIDADE_FN void operator()(std::int64_t element) const {
    int pass = static_cast<int>(element % passes);
    int slot = 0;
    while (pass >= passes_over(arrays.slots[slot].size)) {
      pass -= passes_over(arrays.slots[slot++].size);
    }
    run_pass<Dual<double, DynamicPass::kColumns>>(
        functors, {&arrays, element / passes, slot, pass * DynamicPass::kColumns});
  }
};

template <class Functor>
struct DynamicLinearize {
  Functors<Functor> functors;
  DynamicArrays arrays;

  ALIDADE_FN void operator()(std::int64_t factor) const {
    const DynamicPass pass{&arrays, factor};
    const Jacobians jacobians(pass);
    for (int slot = 0; slot < arrays.slot_count; ++slot) {
      const int entries = arrays.rows * arrays.slots[slot].size;
      for (int k = 0; k < entries; ++k) jacobians.set(slot, 0, k, 0);
    }
    const Residuals<double> residuals = zeroed_residuals<double>(pass);
    if (!functors.linearize(factor, Variables<double>(pass), residuals, jacobians)) {
      residuals.set(0, NAN);
    }
  }
};

template <class Functor, class Kernels>
void run_dynamic(const Kernels& kernels, const alidade_factor_call& call) {
  constexpr bool kAnalytic = Linearizes<Functor, Variables<double>, Residuals<double>, Jacobians>;
  static_assert(kAnalytic || !NamesLinearize<Functor>,
                "linearize must be public and const, and take the arguments of dynamic.hpp");
  // A CPU's task holds about this many entries of Jacobians.
  constexpr int kTaskEntries = 16384;
  const Functors<Functor> functors(call);
  const DynamicArrays arrays(call);
  const int grain = std::max(1, kTaskEntries / (arrays.rows * Sizes(*call.shape).inputs()));
  if (call.jacobians == nullptr) {
    kernels.for_each(call.count, DynamicEvaluate<Functor>{functors, arrays}, grain);
  } else if constexpr (kAnalytic) {
    kernels.for_each(call.count, DynamicLinearize<Functor>{functors, arrays}, grain);
  } else {
    int passes = 0;
    for (int s = 0; s < arrays.slot_count; ++s) passes += passes_over(arrays.slots[s].size);
    kernels.for_each(std::int64_t{call.count} * passes,
                     DynamicDifferentiate<Functor>{functors, arrays, passes}, grain);
  }
}

}  // namespace alidade::detail
