// Products are summed into the kept columns as 64-bit integers, whose sum does not depend on order.
//
// One scale for all columns is set so that the largest cannot overflow. A column that is smaller by
// a factor of 256^t is scaled up by that as well, so its digits are kept whatever its units. The
// exponent t rides in the three lowest bits of the column's entry in the direction, which a product
// loads anyway. That rounds the direction, and the conjugate gradients use it as rounded.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "host/backend/kernels/row.hpp"

namespace alidade::host::kernels {

template <class T>
class FixedPoint {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int kStep = 8;
  static constexpr Bits kTagMask = 7;

  template <class To, class From>
  ALIDADE_FN static To reinterpret(const From& from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
  }

 public:
  /// The scale for products that `bound` bounds.
  ALIDADE_FN static double scale(double bound) {
    return fmin(0x1p61 / bound, 0x1p-8 * std::numeric_limits<T>::max());
  }

  /// Rounds a direction's entry, for a column whose squared norm is `diagonal` of `diagonal_sum`.
  ALIDADE_FN static T tagged(double entry, double diagonal, double diagonal_sum) {
    if (fabs(entry) < std::numeric_limits<T>::min()) return 0;
    const auto exponent = [](double value) {
      return static_cast<int>(reinterpret<std::uint64_t>(value) >> 52);
    };
    const int steps = (exponent(diagonal_sum) - exponent(diagonal) - 1) / (2 * kStep);
    const Bits tag = steps < 0 ? 0 : (steps > int{kTagMask} ? kTagMask : steps);
    return reinterpret<T>((reinterpret<Bits>(static_cast<T>(entry)) & ~kTagMask) | tag);
  }

  /// The column's own factor, 256^t, of an entry or of each in a vector.
  template <class Entries>
  ALIDADE_FN static Entries gain(const Entries& entries) {
    constexpr int kExponentShift = std::numeric_limits<T>::digits - 1;
    constexpr int kBytes = sizeof(Entries);
    const auto tag = reinterpret<Lanes<Bits, kBytes / sizeof(T)>>(entries) & kTagMask;
    return reinterpret<Entries>(reinterpret<Bits>(T{1}) + (tag * kStep << kExponentShift));
  }
};

}  // namespace alidade::host::kernels
