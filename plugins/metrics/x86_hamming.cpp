// AVX2 has no popcount, but it looks up 32 nibbles at once in a table of 16 bytes. A byte of a row
// picks the tables of its two nibbles' distances from every other, and the lanes' nibbles index
// them.
#include "cpu_folds.hpp"

#ifdef __x86_64__
#include <algorithm>
#include <array>
#include <immintrin.h>

namespace alidade::metrics {
namespace {

using matching::cpu::kLanes;

struct alignas(32) Distances {
  std::uint8_t low[16], high[16];
};
using Tables = std::array<Distances, 256>;

template <class Metric>
Tables make_tables() {
  Tables tables{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    for (std::uint32_t nibble = 0; nibble < 16; ++nibble) {
      tables[byte].low[nibble] = Metric::add(0, byte & 15, nibble);
      tables[byte].high[nibble] = Metric::add(0, byte >> 4, nibble);
    }
  }
  return tables;
}

/// Counts have their own type, since GCC copies an __m256i that is used as bytes at each step.
using Bytes = std::uint8_t __attribute__((vector_size(32)));

/// One byte of every lane, in two vectors of 32 lanes.
struct Nibbles {
  Bytes low[2], high[2];
};

/// Parts a word of every lane into its four bytes. `widen` restores the order of the lanes.
ALIDADE_TARGET_AVX2 void split(const std::uint32_t* word, Nibbles* bytes) {
  const __m256i by_byte = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
  for (int half = 0; half < 2; ++half) {
    const auto* from = reinterpret_cast<const __m256i*>(word) + std::ptrdiff_t{4} * half;
    __m256i v[4];
    for (int k = 0; k < 4; ++k) v[k] = _mm256_shuffle_epi8(from[k], by_byte);
    const __m256i front[2]{_mm256_unpacklo_epi32(v[0], v[1]), _mm256_unpackhi_epi32(v[0], v[1])};
    const __m256i back[2]{_mm256_unpacklo_epi32(v[2], v[3]), _mm256_unpackhi_epi32(v[2], v[3])};
    for (int k = 0; k < 4; ++k) {
      const __m256i byte = k % 2 == 0 ? _mm256_unpacklo_epi64(front[k / 2], back[k / 2])
                                      : _mm256_unpackhi_epi64(front[k / 2], back[k / 2]);
      bytes[k].low[half] = Bytes(byte) & 15;
      bytes[k].high[half] = Bytes(byte) >> 4;
    }
  }
}

/// Sets the sums of 32 lanes to two counts in bytes, or adds those.
ALIDADE_TARGET_AVX2 void widen(__m256i a, __m256i b, bool first, std::uint32_t* sums) {
  const __m256i ones = _mm256_set1_epi8(1);
  const __m256i zero = _mm256_setzero_si256();
  const __m256i both[2]{_mm256_maddubs_epi16(_mm256_unpacklo_epi8(a, b), ones),
                        _mm256_maddubs_epi16(_mm256_unpackhi_epi8(a, b), ones)};
  auto* to = reinterpret_cast<__m256i*>(sums);
  for (int k = 0; k < 4; ++k) {
    const __m256i wide = k % 2 == 0 ? _mm256_unpacklo_epi16(both[k / 2], zero)
                                    : _mm256_unpackhi_epi16(both[k / 2], zero);
    to[k] = first ? wide : _mm256_add_epi32(to[k], wide);
  }
}

/// GCC would repeat a plain load for each row, and loads are what is short.
ALIDADE_TARGET_AVX2 Bytes load(const Bytes& bytes) {
  return Bytes(_mm256_lddqu_si256(reinterpret_cast<const __m256i*>(&bytes)));
}

ALIDADE_TARGET_AVX2 Bytes look_up(const std::uint8_t* table, Bytes nibbles) {
  const __m128i entries = _mm_load_si128(reinterpret_cast<const __m128i*>(table));
  return Bytes(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), __m256i(nibbles)));
}

/// The low and the high nibbles are counted apart, and a byte holds 63 counts of 4.
constexpr int kSpanWords = 15;
constexpr int kRows = 2;

__attribute__((flatten)) ALIDADE_TARGET_AVX2 void fold_nibbles(const Tables& tables,
                                                               const ByteSlab slab) {
  Nibbles lanes[4 * kSpanWords];
  for (int start = 0; start < slab.words; start += kSpanWords) {
    const int words = std::min(slab.words - start, kSpanWords);
    for (std::ptrdiff_t word = 0; word < words; ++word) {
      split(slab.lanes[start + word], lanes + 4 * word);
    }
    for (int first = 0; first < slab.row_count; first += kRows) {
      const std::uint8_t* rows[kRows];
      for (int r = 0; r < kRows; ++r) {
        rows[r] = reinterpret_cast<const std::uint8_t*>(slab.row(first + r) + start);
      }
      Nibbles counts[kRows]{};
      for (int byte = 0; byte < 4 * words; ++byte) {
        const Nibbles& from = lanes[byte];
        const Nibbles own{{load(from.low[0]), load(from.low[1])},
                          {load(from.high[0]), load(from.high[1])}};
        for (int r = 0; r < kRows; ++r) {
          const Distances& table = tables[rows[r][byte]];
          for (int half = 0; half < 2; ++half) {
            counts[r].low[half] += look_up(table.low, own.low[half]);
            counts[r].high[half] += look_up(table.high, own.high[half]);
          }
        }
      }
      for (int r = 0; r < kRows; ++r) {
        for (std::ptrdiff_t half = 0; half < 2; ++half) {
          widen(__m256i(counts[r].low[half]), __m256i(counts[r].high[half]),
                slab.first && start == 0, slab.sums[first + r] + half * kLanes / 2);
        }
      }
    }
  }
}

}  // namespace

void fold_slab(const Hamming&, matching::cpu::Avx2, const ByteSlab& slab) {
  static const Tables tables = make_tables<Hamming>();
  fold_nibbles(tables, slab);
}

void fold_slab(const Hamming2&, matching::cpu::Avx2, const ByteSlab& slab) {
  static const Tables tables = make_tables<Hamming2>();
  fold_nibbles(tables, slab);
}

}  // namespace alidade::metrics
#endif
