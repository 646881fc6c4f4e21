// Folds written by hand, where compilers do not find the instructions that matter.
#pragma once

#include <cstdint>

#include <alidade/matching/cpu_fold.hpp>

#include "metrics.hpp"

namespace alidade::metrics {

using ByteSlab = matching::cpu::Slab<std::uint32_t, std::uint32_t>;

/// Without a vector popcount, shifts and masks on all lanes beat a popcount on each.
template <bool kCells>
struct CountedByShifts {
  static std::uint32_t add(std::uint32_t sum, std::uint32_t a, std::uint32_t b) {
    constexpr std::uint32_t kLow = Hamming2::kLowBits;
    std::uint32_t ones = a ^ b;
    ones = kCells ? (ones | ones >> 1) & kLow : ones - (ones >> 1 & kLow);
    ones = (ones & 0x33333333) + (ones >> 2 & 0x33333333);
    ones = (ones + (ones >> 4)) & 0x0f0f0f0f;
    ones += ones >> 8;
    return sum + ((ones + (ones >> 16)) & 63);
  }
};

inline void fold_slab(const Hamming&, matching::cpu::Plain form, const ByteSlab& slab) {
  fold_held<CountedByShifts<false>>(form, slab);
}
inline void fold_slab(const Hamming2&, matching::cpu::Plain form, const ByteSlab& slab) {
  fold_held<CountedByShifts<true>>(form, slab);
}

#ifdef __x86_64__
void fold_slab(const Hamming&, matching::cpu::Avx2, const ByteSlab& slab);
void fold_slab(const Hamming2&, matching::cpu::Avx2, const ByteSlab& slab);
void fold_slab(const L2Bytes&, matching::cpu::Avx2, const ByteSlab& slab);
void fold_slab(const L2Bytes&, matching::cpu::Avx512, const ByteSlab& slab);
#endif

}  // namespace alidade::metrics
