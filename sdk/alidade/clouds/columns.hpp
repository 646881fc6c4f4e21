/// A cloud's fields as kernels hold them.
#pragma once

#include <cstdint>

#include <alidade/array.h>
#include <alidade/half.hpp>
#include <alidade/portable.hpp>

namespace alidade::clouds {

/// Calls `visit` with a value of the C++ type for an element type.
template <class Visit>
ALIDADE_FN auto with_type(alidade_element_type type, const Visit& visit) {
  switch (type) {
    case ALIDADE_INT8:
      return visit(std::int8_t{});
    case ALIDADE_INT16:
      return visit(std::int16_t{});
    case ALIDADE_INT32:
      return visit(std::int32_t{});
    case ALIDADE_INT64:
      return visit(std::int64_t{});
    case ALIDADE_UINT8:
      return visit(std::uint8_t{});
    case ALIDADE_UINT16:
      return visit(std::uint16_t{});
    case ALIDADE_UINT32:
      return visit(std::uint32_t{});
    case ALIDADE_UINT64:
      return visit(std::uint64_t{});
    case ALIDADE_FLOAT16:
      return visit(Half{});
    case ALIDADE_BFLOAT16:
      return visit(Bfloat16{});
    case ALIDADE_FLOAT32:
      return visit(float{});
    default:
      return visit(double{});
  }
}

ALIDADE_FN bool is_integer(alidade_element_type type) { return type <= ALIDADE_UINT64; }
ALIDADE_FN int size_of(alidade_element_type type) {
  return with_type(type, [](auto value) { return static_cast<int>(sizeof value); });
}

/// One element for each point.
struct Column {
  char* data = nullptr;
  std::int64_t stride = 0;
  alidade_element_type type = 0;

  Column() = default;
  explicit Column(double* packed)
      : data(reinterpret_cast<char*>(packed)), stride(sizeof *packed), type(ALIDADE_FLOAT64) {}
  Column(const alidade_array& field, std::int64_t column)
      : data(static_cast<char*>(field.data) + column * field.strides[1]),
        stride(field.strides[0]),
        type(field.type) {}

  template <class T>
  [[nodiscard]] ALIDADE_FN T& at(std::int64_t point) const {
    return *reinterpret_cast<T*>(data + point * stride);
  }
  /// Of any type. Integers beyond 2^53 are rounded.
  [[nodiscard]] ALIDADE_FN double number(std::int64_t point) const {
    return with_type(type,
                     [&](auto zero) { return static_cast<double>(at<decltype(zero)>(point)); });
  }
};

template <class T>
struct Triple {
  T values[3];

  ALIDADE_FN T& operator[](int axis) { return values[axis]; }
  ALIDADE_FN const T& operator[](int axis) const { return values[axis]; }
  [[nodiscard]] ALIDADE_FN bool is_finite() const {
    return isfinite(values[0]) && isfinite(values[1]) && isfinite(values[2]);
  }
};

/// Positions or normals.
template <class T>
struct Vectors {
  using Element = T;
  Column axes[3];

  ALIDADE_FN Triple<T> operator[](std::int64_t point) const {
    return {{axes[0].at<T>(point), axes[1].at<T>(point), axes[2].at<T>(point)}};
  }
  template <class Other>
  ALIDADE_FN void set(std::int64_t point, const Triple<Other>& value) const {
    ALIDADE_UNROLL
    for (int axis = 0; axis < 3; ++axis) axes[axis].at<T>(point) = static_cast<T>(value[axis]);
  }
};

}  // namespace alidade::clouds
