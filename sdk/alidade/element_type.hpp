#pragma once

#include <bit>
#include <type_traits>

#include <alidade/array.h>

namespace alidade {

/// The ABI's code for the C++ number type T.
template <class T>
  requires std::is_integral_v<T> || std::is_same_v<T, float> || std::is_same_v<T, double>
constexpr alidade_element_type element_type_of() {
  if constexpr (std::is_floating_point_v<T>) {
    return std::is_same_v<T, float> ? ALIDADE_FLOAT32 : ALIDADE_FLOAT64;
  } else {
    return (std::is_signed_v<T> ? ALIDADE_INT8 : ALIDADE_UINT8) + std::countr_zero(sizeof(T));
  }
}

}  // namespace alidade
