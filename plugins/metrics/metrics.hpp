// The definitions of the shipped distances. Every faster form gives the same bits as these.
#pragma once

#include <cstdint>

#include <alidade/metric.hpp>

namespace alidade::metrics {

using matching::count_ones;

struct FourBytesAtOnce {
  using Element = std::uint8_t;
  using Word = std::uint32_t;
  using Sum = std::uint32_t;
};

struct Hamming : FourBytesAtOnce {
  static constexpr auto name = "hamming";

  ALIDADE_FN static Sum add(Sum sum, Word a, Word b) { return sum + count_ones(a ^ b); }
};

/// Counts the cells of two bits that differ, for ORB with WTA_K 3 or 4.
struct Hamming2 : FourBytesAtOnce {
  static constexpr auto name = "hamming2";
  static constexpr Word kLowBits = 0x55555555;

  ALIDADE_FN static Sum add(Sum sum, Word a, Word b) {
    return sum + count_ones(((a ^ b) | (a ^ b) >> 1) & kLowBits);
  }
};

/// The widest row's greatest square just fits in 32 bits.
struct L2Bytes : FourBytesAtOnce {
  static constexpr auto name = "l2";
  static constexpr bool kSquared = true;

  ALIDADE_FN static Sum add(Sum sum, Word a, Word b) {
#ifdef __CUDA_ARCH__
    const Word gaps = __vabsdiffu4(a, b);
    return __dp4a(gaps, gaps, sum);
#else
    ALIDADE_UNROLL
    for (int shift = 0; shift < 32; shift += 8) {
      const Word gap = (a >> shift & 255U) - (b >> shift & 255U);
      sum += gap * gap;
    }
    return sum;
#endif
  }
};

/// Sums the squares of the differences, so that near rows lose no digits to their norms.
struct L2Floats {
  using Element = float;
  using Sum = float;

  ALIDADE_FN static float add(float sum, float a, float b) { return fmaf(a - b, a - b, sum); }
  ALIDADE_FN static float finish(float sum) { return sqrtf(sum); }
};

/// 1 - cos of the angle, from 0 to 2. It is 0 for equal rows, and 1 if either is all zeros.
struct Cosine {
  static constexpr auto name = "cosine";
  using Element = float;
  using Sum = float;

  /// The squared norm of the row times a power of two, which keeps products of norms in range.
  struct Norm {
    float scale, squared;
  };

  ALIDADE_FN static float add(float sum, float a, float b) { return fmaf(a, b, sum); }

  /// In the order of `add`, so that a row's product with itself is its squared norm.
  ALIDADE_FN static Norm summarise(const float* row, int size) {
    using Four = matching::Chunk<float>;
    float squared = 0;
    for (int first = 0; first < size; first += Four::kWords) {
      const Four four = *reinterpret_cast<const Four*>(row + first);
      ALIDADE_UNROLL
      for (const float value : four.words) squared = add(squared, value, value);
    }
    return summary_of(squared);
  }

  ALIDADE_FN static Norm summary_of(float squared) {
    if (squared == 0) return {0, 1};
    const float scale = squared > 0x1p45F ? 0x1p-45F : squared < 0x1p-45F ? 0x1p45F : 1;
    return {scale, squared * scale * scale};
  }

  ALIDADE_FN static float finish(float sum, Norm a, Norm b) {
    const float distance = 1 - sum * (a.scale * b.scale) / sqrtf(a.squared * b.squared);
    return distance < 0 ? 0 : distance > 2 ? 2 : distance;
  }
};

}  // namespace alidade::metrics
