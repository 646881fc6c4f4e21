// |a - b|^2 = |a|^2 + |b|^2 - 2 a.b, which is exact in integers, by the instructions that multiply
// and add several small numbers in each lane.
#include "cpu_folds.hpp"

#ifdef __x86_64__
#include <algorithm>
#include <immintrin.h>

namespace alidade::metrics {
namespace {

using matching::cpu::kLanes;

constexpr int kSlabWords = matching::cpu::kSlabBytes / 4;

// Sums have their own types, since GCC copies an __m256i that is used as 32-bit lanes at each step.
// One slab's fit in 31 bits, and those of a whole row in 32.
using Eight = std::int32_t __attribute__((vector_size(32), may_alias));
using Sixteen = std::int32_t __attribute__((vector_size(64), may_alias));

ALIDADE_TARGET_AVX2 std::int32_t sum_of(Eight values) {
  values += __builtin_shufflevector(values, values, 4, 5, 6, 7, 0, 1, 2, 3);
  values += __builtin_shufflevector(values, values, 2, 3, 0, 1, 6, 7, 4, 5);
  return values[0] + values[1];
}

/// AVX2 multiplies pairs of 16 bits: its product of bytes saturates.
ALIDADE_TARGET_AVX2 Eight products(__m256i a, __m256i b) { return Eight(_mm256_madd_epi16(a, b)); }

/// Widens a row's bytes to 16 bits, and returns their squared norm.
ALIDADE_TARGET_AVX2 std::int32_t widen_row(const std::uint32_t* row, int words,
                                           std::int32_t* wide) {
  Eight norm{};
  for (int word = 0; word < words; word += 4, wide += 8) {
    const __m256i values = _mm256_cvtepu8_epi16(*reinterpret_cast<const __m128i*>(row + word));
    *reinterpret_cast<__m256i*>(wide) = values;
    norm += products(values, values);
  }
  return sum_of(norm);
}

__attribute__((flatten)) ALIDADE_TARGET_AVX2 void fold_pairs_of_bytes(const ByteSlab slab) {
  constexpr int kVectors = kLanes / 8;
  __m256i lanes[2 * kSlabWords][kVectors];
  Eight norms[kVectors];
  const __m256i spread = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, -1, 1, -1, 4, -1, 5, -1, 8, -1, 9, -1, 12, -1, 13, -1));
  for (int v = 0; v < kVectors; ++v) {
    Eight norm{};
    for (int word = 0; word < slab.words; ++word) {
      const __m256i bytes = reinterpret_cast<const __m256i*>(slab.lanes[word])[v];
      for (int half = 0; half < 2; ++half) {
        const __m256i pair = _mm256_shuffle_epi8(_mm256_srli_epi32(bytes, 16 * half), spread);
        norm += products(pair, pair);
        lanes[2 * word + half][v] = pair;
      }
    }
    norms[v] = norm;
  }
  constexpr int kRows = 4;
  constexpr int kHeld = 2;
  for (int first = 0; first < slab.row_count; first += kRows) {
    alignas(32) std::int32_t rows[kRows][2 * kSlabWords];
    std::int32_t row_norms[kRows];
    for (int r = 0; r < kRows; ++r) {
      row_norms[r] = widen_row(slab.row(first + r), slab.words, rows[r]);
    }
    for (int base = 0; base < kVectors; base += kHeld) {
      Eight held[kRows][kHeld]{};
      for (int pair = 0; pair < 2 * slab.words; ++pair) {
        for (int r = 0; r < kRows; ++r) {
          const __m256i row = _mm256_set1_epi32(rows[r][pair]);
          for (int v = 0; v < kHeld; ++v) held[r][v] += products(row, lanes[pair][base + v]);
        }
      }
      for (int r = 0; r < kRows; ++r) {
        auto* sums = reinterpret_cast<__m256i*>(slab.sums[first + r]) + base;
        for (int v = 0; v < kHeld; ++v) {
          const auto sum = __m256i(norms[base + v] + row_norms[r] - 2 * held[r][v]);
          sums[v] = slab.first ? sum : _mm256_add_epi32(sums[v], sum);
        }
      }
    }
  }
}

// VNNI multiplies unsigned bytes by signed ones, and 127 - a fits a signed byte. So
// |a - b|^2 = a.(127) - a.(127 - a) + 2 b.(127 - a) - b.(127) - b.(127 - b).

ALIDADE_TARGET_AVX512 Sixteen add_products(Sixteen sum, Sixteen bytes, Sixteen signed_bytes) {
  return Sixteen(_mm512_dpbusd_epi32(__m512i(sum), __m512i(bytes), __m512i(signed_bytes)));
}

/// 127 in each byte. To take a byte from it is to flip these bits.
constexpr std::int32_t kMiddle = 0x7f7f7f7f;

/// b.(127) + b.(127 - b)
ALIDADE_TARGET_AVX512 std::int32_t row_term(const std::uint32_t* row, int words) {
  Sixteen sum{};
  for (int word = 0; word < words; word += 16) {
    const __mmask16 present = (1U << std::min(words - word, 16)) - 1;
    const auto b = Sixteen(_mm512_maskz_loadu_epi32(present, row + word));
    sum += add_products(add_products(Sixteen{}, b, b ^ kMiddle), b, Sixteen{} + kMiddle);
  }
  return sum_of(__builtin_shufflevector(sum, sum, 0, 1, 2, 3, 4, 5, 6, 7) +
                __builtin_shufflevector(sum, sum, 8, 9, 10, 11, 12, 13, 14, 15));
}

__attribute__((flatten)) ALIDADE_TARGET_AVX512 void fold_fours_of_bytes(const ByteSlab slab) {
  constexpr int kVectors = kLanes / 16;
  Sixteen lanes[kSlabWords][kVectors];
  Sixteen plus[kVectors]{};
  Sixteen minus[kVectors]{};
  for (int word = 0; word < slab.words; ++word) {
    for (int v = 0; v < kVectors; ++v) {
      const Sixteen a = reinterpret_cast<const Sixteen*>(slab.lanes[word])[v];
      lanes[word][v] = a ^ kMiddle;
      plus[v] = add_products(plus[v], a, Sixteen{} + kMiddle);
      minus[v] = add_products(minus[v], a, a ^ kMiddle);
    }
  }
  constexpr int kRows = 4;
  for (int first = 0; first < slab.row_count; first += kRows) {
    const std::uint32_t* rows[kRows];
    std::int32_t terms[kRows];
    for (int r = 0; r < kRows; ++r) {
      rows[r] = slab.row(first + r);
      terms[r] = row_term(rows[r], slab.words);
    }
    Sixteen held[kRows][kVectors]{};
    int word = 0;
    do {
      for (int r = 0; r < kRows; ++r) {
        const Sixteen b = Sixteen{} + static_cast<std::int32_t>(rows[r][word]);
        for (int v = 0; v < kVectors; ++v) held[r][v] = add_products(held[r][v], b, lanes[word][v]);
      }
    } while (++word < slab.words);
    for (int r = 0; r < kRows; ++r) {
      auto* sums = reinterpret_cast<__m512i*>(slab.sums[first + r]);
      for (int v = 0; v < kVectors; ++v) {
        const auto sum = __m512i(plus[v] - minus[v] - terms[r] + 2 * held[r][v]);
        sums[v] = slab.first ? sum : _mm512_add_epi32(sums[v], sum);
      }
    }
  }
}

}  // namespace

void fold_slab(const L2Bytes&, matching::cpu::Avx2, const ByteSlab& slab) {
  fold_pairs_of_bytes(slab);
}

void fold_slab(const L2Bytes&, matching::cpu::Avx512, const ByteSlab& slab) {
  fold_fours_of_bytes(slab);
}

}  // namespace alidade::metrics
#endif
