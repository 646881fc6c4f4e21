// Numbers whose type is known only at run time, at any alignment.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include <alidade/array.h>
#include <alidade/half.hpp>

namespace alidade::host::formats::clouds {

static_assert(std::endian::native == std::endian::little);

/// Holds every value of every element type.
using Exact = long double;
static_assert(std::numeric_limits<Exact>::digits >= 64);

template <class T>
T get(const char* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void put(char* place, T value) {
  std::memcpy(place, &value, sizeof value);
}

inline bool is_real(alidade_element_type type) { return type >= ALIDADE_FLOAT16; }

/// Calls `action` with a zero of the type. The 16-bit floats count as float.
template <class Action>
auto with_type(alidade_element_type type, const Action& action) {
  // clang-format off
  switch (type) {
    case ALIDADE_INT8: return action(std::int8_t{});
    case ALIDADE_INT16: return action(std::int16_t{});
    case ALIDADE_INT32: return action(std::int32_t{});
    case ALIDADE_INT64: return action(std::int64_t{});
    case ALIDADE_UINT8: return action(std::uint8_t{});
    case ALIDADE_UINT16: return action(std::uint16_t{});
    case ALIDADE_UINT32: return action(std::uint32_t{});
    case ALIDADE_UINT64: return action(std::uint64_t{});
    case ALIDADE_FLOAT64: return action(double{});
    default: return action(float{});
  }
  // clang-format on
}

inline Exact load(alidade_element_type type, const char* place) {
  if (type == ALIDADE_FLOAT16) return static_cast<double>(get<Half>(place));
  if (type == ALIDADE_BFLOAT16) return static_cast<double>(get<Bfloat16>(place));
  return with_type(type, [&]<class T>(T) -> Exact { return get<T>(place); });
}

enum class Fit : std::uint8_t { kExact, kRounded, kOutOfRange };

/// Stores the nearest value, unless that is out of range. Not for the 16-bit floats.
inline Fit store(alidade_element_type type, char* place, Exact value) {
  return with_type(type, [&]<class T>(T) {
    using Limits = std::numeric_limits<T>;
    const Exact near = Limits::is_integer ? std::rint(value) : value;
    const bool special = !Limits::is_integer && !std::isfinite(value);
    if (!special && !(near >= Limits::lowest() && near <= Limits::max())) return Fit::kOutOfRange;
    put(place, static_cast<T>(near));
    return special || static_cast<T>(near) == value ? Fit::kExact : Fit::kRounded;
  });
}

}  // namespace alidade::host::formats::clouds
