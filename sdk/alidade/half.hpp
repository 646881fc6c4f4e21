/// The 16-bit floating types, for reading. Each of their values is a float.
#pragma once

#include <bit>
#include <cstdint>

#include <alidade/portable.hpp>

namespace alidade {

/// IEEE 754's binary16.
struct Half {
  std::uint16_t bits;

  ALIDADE_FN explicit operator double() const {
#ifdef __CUDA_ARCH__
    float value = 0;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    constexpr std::int32_t kLeastNormal = 0x400, kInfinity = 0x7C00, kSign = 0x8000;
    const std::int32_t size = bits & ~kSign;
    const std::int32_t rebias = size >= kInfinity ? 255 - 31 : 127 - 15;
    const std::int32_t wide = size < kLeastNormal
                                  ? std::bit_cast<std::int32_t>(static_cast<float>(size) * 0x1p-24F)
                                  : (size << 13) + (rebias << 23);
    return std::bit_cast<float>(wide | (bits & kSign) << 16);
#endif
  }
};

/// The upper half of a float.
struct Bfloat16 {
  std::uint16_t bits;

  ALIDADE_FN explicit operator double() const {
#ifdef __CUDA_ARCH__
    return __uint_as_float(std::uint32_t{bits} << 16);
#else
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
#endif
  }
};

}  // namespace alidade
