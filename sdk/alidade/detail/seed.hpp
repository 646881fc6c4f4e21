#pragma once

#include <alidade/dual.hpp>
#include <alidade/shape.hpp>

namespace alidade::detail {

template <class Variable, class T>
concept HasFirstOrderPlus =
    requires(const T* given, T* moved) { Variable::first_order_plus(given, given, moved); };

template <bool AtRunTime, class T>
ALIDADE_FN T input(double value, int index) {
  if constexpr (AtRunTime) {
    return T::any_input(value, index);
  } else {
    return T::input(value, index);
  }
}

/// Makes duals of a value, with derivatives by its step as the inputs from number `first` on.
template <class Variable, bool AtRunTime = false, class T>
ALIDADE_FN void seed(const double* value, int first, T* duals) {
  if constexpr (Manifold<Variable>) {
    T constant[Variable::kSize];
    T step[Variable::kTangentSize];
    ALIDADE_UNROLL
    for (int k = 0; k < Variable::kSize; ++k) constant[k] = value[k];
    ALIDADE_UNROLL
    for (int k = 0; k < Variable::kTangentSize; ++k) step[k] = input<AtRunTime, T>(0, first + k);
    if constexpr (HasFirstOrderPlus<Variable, T>) {
      Variable::first_order_plus(constant, step, duals);
    } else {
      Variable::plus(constant, step, duals);
    }
    // A compiler may not drop a product with 0, but it drops a result that nothing reads.
    ALIDADE_UNROLL
    for (int k = 0; k < Variable::kSize; ++k) duals[k] = chain(value[k], 1, duals[k]);
  } else {
    ALIDADE_UNROLL
    for (int k = 0; k < Variable::kSize; ++k) duals[k] = input<AtRunTime, T>(value[k], first + k);
  }
}

}  // namespace alidade::detail
