// Numbers of any type as integers times a power of two, which add up without rounding.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include <alidade/clouds/columns.hpp>

namespace alidade::filters {

struct Exact {
  std::uint64_t magnitude;
  int exponent;
  bool negative, finite;
};

template <class Narrow>
constexpr int kFractionBits = std::is_same_v<Narrow, Half> ? 10 : 7;

template <class Bits, int kFraction>
ALIDADE_FN Exact unpack(const void* number) {
  constexpr int kTop = 8 * sizeof(Bits) - 1;
  constexpr int kGreatest = (1 << (kTop - kFraction)) - 1;
  Bits bits = 0;
  memcpy(&bits, number, sizeof bits);
  const int biased = static_cast<int>(bits >> kFraction) & kGreatest;
  const std::uint64_t fraction = bits & ((std::uint64_t{1} << kFraction) - 1);
  return {biased > 0 ? fraction | std::uint64_t{1} << kFraction : fraction,
          (biased > 0 ? biased : 1) - kGreatest / 2 - kFraction, bits >> kTop != 0,
          biased != kGreatest};
}

ALIDADE_FN Exact exact_of(const Exact& number) { return number; }

template <class T>
ALIDADE_FN Exact exact_of(T value) {
  if constexpr (std::is_unsigned_v<T>) {
    return {value, 0, false, true};
  } else if constexpr (std::is_integral_v<T>) {
    const auto bits = static_cast<std::uint64_t>(std::int64_t{value});
    return {value < 0 ? 0 - bits : bits, 0, value < 0, true};
  } else if constexpr (std::is_same_v<T, double>) {
    return unpack<std::uint64_t, 52>(&value);
  } else if constexpr (std::is_same_v<T, float>) {
    return unpack<std::uint32_t, 23>(&value);
  } else {
    return unpack<std::uint16_t, kFractionBits<T>>(&value);
  }
}

/// Only a square of more than 64 bits is rounded.
template <class T>
ALIDADE_FN Exact exact_of(T value, bool squared) {
  const Exact exact = exact_of(value);
  if (!squared) return exact;
  if constexpr (sizeof(T) == 8)
    return exact_of(static_cast<double>(value) * static_cast<double>(value));
  return {exact.magnitude * exact.magnitude, 2 * exact.exponent, false, exact.finite};
}

/// An integer that sorts as the value does.
template <class T>
ALIDADE_FN std::uint64_t ordinal_of(T value) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63;
  if constexpr (std::is_unsigned_v<T>) {
    return value;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint64_t>(std::int64_t{value}) ^ kSign;
  } else {
    std::conditional_t<sizeof value == 8, std::int64_t,
                       std::conditional_t<sizeof value == 4, std::int32_t, std::int16_t>>
        bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const auto magnitude =
        static_cast<std::uint64_t>(bits & std::numeric_limits<decltype(bits)>::max());
    return bits < 0 ? kSign - magnitude : kSign + magnitude;
  }
}

ALIDADE_FN int bit_length(std::uint64_t value) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(static_cast<long long>(value));
#else
  return 64 - __builtin_clzll(value);
#endif
}

/// The powers of two that some numbers use: from `low` to below `high`.
struct BitSpan {
  std::int32_t low = INT32_MAX / 2, high = INT32_MIN / 2;
  std::int32_t gaps = 0;  ///< 1 if any is not finite.

  BitSpan() = default;
  ALIDADE_FN explicit BitSpan(const Exact& number) : gaps(number.finite ? 0 : 1) {
    if (!number.finite || number.magnitude == 0) return;
    low = number.exponent + bit_length(number.magnitude & (0 - number.magnitude)) - 1;
    high = number.exponent + bit_length(number.magnitude);
  }
  ALIDADE_FN BitSpan operator+(BitSpan other) const {
    other.low = low < other.low ? low : other.low;
    other.high = high > other.high ? high : other.high;
    other.gaps |= gaps;
    return other;
  }
};

/// The `width` bits of a number from the power `low` up, with its sign.
ALIDADE_FN std::int64_t digit_of(const Exact& number, int low, int width) {
  const int shift = number.exponent - low;
  if (shift >= width || shift <= -64) return 0;
  const std::uint64_t moved = shift >= 0 ? number.magnitude << shift : number.magnitude >> -shift;
  const auto digit = static_cast<std::int64_t>(moved & ((std::uint64_t{1} << width) - 1));
  return number.negative ? -digit : digit;
}

/// From -1022 to 1023.
ALIDADE_FN double power_of_two(int power) {
  const std::uint64_t bits = static_cast<std::uint64_t>(power + 1023) << 52;
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/// ldexp, without its call for the usual powers.
ALIDADE_FN double scaled(double value, int power) {
  return abs(power) <= 1022 ? value * power_of_two(power) : ldexp(value, power);
}

/// A sum of two doubles, which has twice their digits.
struct LongReal {
  double head = 0, tail = 0;

  ALIDADE_FN void add(double value) {
    const double sum = head + value;
    const double seen = sum - head;
    tail += (head - (sum - seen)) + (value - seen);
    head = sum;
  }
  /// As two halves, each of which a double holds.
  ALIDADE_FN void add(std::int64_t value, double unit) {
    const std::int64_t lower = value % (std::int64_t{1} << 32);
    add(static_cast<double>(value - lower) * unit);
    add(static_cast<double>(lower) * unit);
  }
  /// With an odd last bit if it is not exact, so that a narrower type rounds it as it would the
  /// sum.
  [[nodiscard]] ALIDADE_FN double to_odd() const {
    if (tail == 0) return head;
    LongReal sum{head, 0};
    sum.add(tail);
    std::int64_t bits = 0;
    memcpy(&bits, &sum.head, sizeof bits);
    if (fabs(sum.tail) > 0 && bits % 2 == 0) bits += (sum.tail > 0) == (sum.head > 0) ? 1 : -1;
    memcpy(&sum.head, &bits, sizeof bits);
    return sum.head;
  }
  [[nodiscard]] ALIDADE_FN LongReal over(double divisor) const {
    const double quotient = (head + tail) / divisor;
    return {quotient, (fma(-quotient, divisor, head) + tail) / divisor};
  }
};

/// The nearest value of the type. Halfway between two integers it is the greater.
template <class T>
ALIDADE_FN T rounded(LongReal value) {
  if constexpr (std::is_integral_v<T>) {
    // In parts that wrap round, since a mean just under 2^64 has that as its head.
    const double upper = floor(value.head * 0x1p-32);
    const double lower = floor(value.head - upper * 0x1p32 + value.tail + 0.5);
    return static_cast<T>((static_cast<std::uint64_t>(static_cast<std::int64_t>(upper)) << 32) +
                          static_cast<std::uint64_t>(static_cast<std::int64_t>(lower)));
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::is_same_v<T, double> ? value.head + value.tail : value.to_odd());
  } else {
    constexpr int kFraction = kFractionBits<T>;
    constexpr int kLeastExponent = 2 - (1 << (14 - kFraction));
    const double real = value.to_odd();
    if (real != real) return {INT16_MAX};
    const int exponent = ilogb(real) > kLeastExponent ? ilogb(real) : kLeastExponent;
    const auto units = static_cast<int>(rint(ldexp(fabs(real), kFraction - exponent)));
    return {static_cast<std::uint16_t>((real < 0 ? 0x8000 : 0) +
                                       ((exponent - kLeastExponent) << kFraction) + units)};
  }
}

}  // namespace alidade::filters
