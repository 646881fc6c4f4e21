// |a - b|^2 = |a|^2 + |b|^2 - 2 a.b, which is exact in integers, by the instructions that multiply
// and add several small numbers in each lane.
#include "x86.hpp"

#ifdef __x86_64__
#include <immintrin.h>

namespace alidade::metrics {
namespace {

using matching::cpu::kLanes;
using matching::cpu::kSlabBytes;

constexpr int kSlabWords = kSlabBytes / 4;

ALIDADE_TARGET_AVX2 std::int32_t sum_of(__m256i values) {
  __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(values), _mm256_extracti128_si256(values, 1));
  sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
  return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_srli_epi64(sum, 32)));
}

/// AVX2 multiplies pairs of 16 bits: its product of bytes saturates.
ALIDADE_TARGET_AVX2 __m256i add_products(__m256i sum, __m256i a, __m256i b) {
  return _mm256_add_epi32(sum, _mm256_madd_epi16(a, b));
}

/// Widens a row's bytes to 16 bits, and returns their squared norm.
ALIDADE_TARGET_AVX2 std::int32_t widen_row(const std::uint32_t* row, int words,
                                           std::int32_t* wide) {
  __m256i norm = _mm256_setzero_si256();
  for (int word = 0; word < words; word += 4, wide += 8) {
    const __m256i values = _mm256_cvtepu8_epi16(*reinterpret_cast<const __m128i*>(row + word));
    *reinterpret_cast<__m256i*>(wide) = values;
    norm = add_products(norm, values, values);
  }
  return sum_of(norm);
}

__attribute__((flatten)) ALIDADE_TARGET_AVX2 void fold_pairs_of_bytes(const ByteSlab slab) {
  constexpr int kVectors = kLanes / 8;
  // Each lane has its bytes times -2, so that the products need only be added.
  __m256i lanes[2 * kSlabWords][kVectors];
  __m256i norms[kVectors];
  const __m256i spread = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, -1, 1, -1, 4, -1, 5, -1, 8, -1, 9, -1, 12, -1, 13, -1));
  for (int v = 0; v < kVectors; ++v) {
    __m256i norm = _mm256_setzero_si256();
    for (int word = 0; word < slab.words; ++word) {
      const __m256i bytes = reinterpret_cast<const __m256i*>(slab.lanes[word])[v];
      for (int half = 0; half < 2; ++half) {
        const __m256i pair = _mm256_shuffle_epi8(_mm256_srli_epi32(bytes, 16 * half), spread);
        norm = add_products(norm, pair, pair);
        lanes[2 * word + half][v] = _mm256_mullo_epi16(pair, _mm256_set1_epi16(-2));
      }
    }
    norms[v] = norm;
  }
  constexpr int kRows = 2;
  constexpr int kHeld = 4;
  for (int first = 0; first < slab.row_count; first += kRows) {
    alignas(32) std::int32_t rows[kRows][2 * kSlabWords];
    std::int32_t row_norms[kRows];
    for (int r = 0; r < kRows; ++r)
      row_norms[r] = widen_row(slab.row(first + r), slab.words, rows[r]);
    for (int base = 0; base < kVectors; base += kHeld) {
      __m256i held[kRows][kHeld];
      for (int r = 0; r < kRows; ++r) {
        for (int v = 0; v < kHeld; ++v) held[r][v] = norms[base + v];
      }
      for (int pair = 0; pair < 2 * slab.words; ++pair) {
        for (int r = 0; r < kRows; ++r) {
          const __m256i row = _mm256_set1_epi32(rows[r][pair]);
          for (int v = 0; v < kHeld; ++v) {
            held[r][v] = add_products(held[r][v], row, lanes[pair][base + v]);
          }
        }
      }
      for (int r = 0; r < kRows; ++r) {
        auto* sums = reinterpret_cast<__m256i*>(slab.sums[first + r]) + base;
        for (int v = 0; v < kHeld; ++v) {
          const __m256i sum = _mm256_add_epi32(held[r][v], _mm256_set1_epi32(row_norms[r]));
          sums[v] = slab.first ? sum : _mm256_add_epi32(sums[v], sum);
        }
      }
    }
  }
}

// VNNI multiplies unsigned bytes by signed ones, so a lane's a is taken as 127 - a. Then
// |a - b|^2 = |a|^2 + 2 (127 - a).b + b.(b - 254), and both a.a and the last come from x.(127 - x).

/// Of all the row's bytes b, the sum of b (b - 254).
ALIDADE_TARGET_AVX512 std::int32_t row_term(const std::uint32_t* row, int words) {
  const __m256i flip = _mm256_set1_epi8(127);
  __m256i negated = _mm256_setzero_si256();
  for (int word = 0; word < words; word += 8) {
    const __m256i b =
        _mm256_maskz_loadu_epi32(words - word < 8 ? (1 << (words - word)) - 1 : 255, row + word);
    negated = _mm256_dpbusd_epi32(_mm256_dpbusd_epi32(negated, b, b ^ flip), b, flip);
  }
  return -sum_of(negated);
}

__attribute__((flatten)) ALIDADE_TARGET_AVX512 void fold_fours_of_bytes(const ByteSlab slab) {
  constexpr int kVectors = kLanes / 16;
  const __m512i flip = _mm512_set1_epi8(127);
  __m512i lanes[kSlabWords][kVectors];
  __m512i plus[kVectors]{};
  __m512i minus[kVectors]{};
  for (int word = 0; word < slab.words; ++word) {
    for (int v = 0; v < kVectors; ++v) {
      const __m512i a = reinterpret_cast<const __m512i*>(slab.lanes[word])[v];
      lanes[word][v] = a ^ flip;
      plus[v] = _mm512_dpbusd_epi32(plus[v], a, flip);
      minus[v] = _mm512_dpbusd_epi32(minus[v], a, a ^ flip);
    }
  }
  __m512i norms[kVectors];
  for (int v = 0; v < kVectors; ++v) norms[v] = _mm512_sub_epi32(plus[v], minus[v]);
  constexpr int kRows = 4;
  for (int first = 0; first < slab.row_count; first += kRows) {
    const std::uint32_t* rows[kRows];
    std::int32_t terms[kRows];
    for (int r = 0; r < kRows; ++r) {
      rows[r] = slab.row(first + r);
      terms[r] = row_term(rows[r], slab.words);
    }
    __m512i held[kRows][kVectors]{};
    for (int word = 0; word < slab.words; ++word) {
      for (int r = 0; r < kRows; ++r) {
        const __m512i b = _mm512_set1_epi32(static_cast<std::int32_t>(rows[r][word]));
        for (int v = 0; v < kVectors; ++v) {
          held[r][v] = _mm512_dpbusd_epi32(held[r][v], b, lanes[word][v]);
        }
      }
    }
    for (int r = 0; r < kRows; ++r) {
      auto* sums = reinterpret_cast<__m512i*>(slab.sums[first + r]);
      for (int v = 0; v < kVectors; ++v) {
        const __m512i sum =
            _mm512_add_epi32(_mm512_add_epi32(held[r][v], held[r][v]),
                             _mm512_add_epi32(norms[v], _mm512_set1_epi32(terms[r])));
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
