// Each shipped distance as norm(a) + norm(b) - weight * (a . b), on rows that a code has spelt for
// the tensor cores. A code turns each piece of kPieceChunks chunks into kPieceUnits units.
#pragma once

#include <cstdint>

#include <alidade/matching/tasks.hpp>
#include <cuda_fp16.h>

#include "metrics.hpp"
#include "tensor_cores.cuh"

namespace alidade::metrics {

using matching::Goal;
using matching::Key;

template <class Map>
__device__ __forceinline__ Unit map_words(Unit a, Unit b, const Map& map) {
  return {map(a.x, b.x), map(a.y, b.y), map(a.z, b.z), map(a.w, b.w)};
}

/// A row is ranked by a value: its part of the score, above its number within a span of rows. So a
/// minimum also breaks ties.
template <class Metric, int kWeight, int kScoreBits>
struct ExactCode {
  using Value = std::int32_t;
  using Norm = std::int32_t;
  static constexpr int kIndexBits = 31 - kScoreBits;
  static constexpr std::int32_t kSpan = 1 << kIndexBits;
  static constexpr Value kNone = INT32_MAX;
  static constexpr int kElementBytes = 1;

  /// A norm is the distance from zeros.
  __device__ static Norm add_norm(Norm norm, Unit chunk) {
    for (const std::uint32_t word : {chunk.x, chunk.y, chunk.z, chunk.w}) {
      norm = static_cast<Norm>(Metric::add(norm, word, 0));
    }
    return norm;
  }
  __device__ static Value query_value(Norm norm, Goal /*goal*/) { return norm; }
  __device__ static Value train_value(Norm norm, Goal /*goal*/, std::int32_t in_span) {
    return norm * kSpan + in_span;
  }
  /// The product may wrap round where the value does not.
  __device__ static Value value(Value train, std::int32_t sum) {
    return static_cast<Value>(static_cast<std::uint32_t>(train) -
                              static_cast<std::uint32_t>(sum) * (kWeight * kSpan));
  }
  __device__ static Key key(Value value, Value query, std::int32_t span_start) {
    if (value == kNone) return matching::kNoKey;
    return matching::key_of((value >> kIndexBits) + query, span_start + (value & (kSpan - 1)));
  }
  /// The greatest value whose key is within the bound.
  __device__ static Value greatest(Key bound, Value query, std::int32_t span_start) {
    const std::int64_t most = (std::int64_t{matching::score_in(bound)} - query) * kSpan +
                              min(max(matching::train_in(bound) - span_start, -1), kSpan - 1);
    return static_cast<Value>(most < kNone ? most : kNone);
  }
};

/// Scores of rows of up to 128 bytes.
constexpr int kBitScoreBits = 11;

struct HammingBits : ExactCode<Hamming, 2, kBitScoreBits> {
  using Products = BitProducts;
  static constexpr int kPieceChunks = 1, kPieceUnits = 1;

  __device__ static Unit unit(const Unit* piece, int /*number*/, Norm /*norm*/) { return *piece; }
};

/// With their parity as a third bit, two cells that differ do so in exactly two bits.
struct Hamming2Bits : ExactCode<Hamming2, 1, kBitScoreBits> {
  using Products = BitProducts;
  static constexpr int kPieceChunks = 2, kPieceUnits = 3;

  __device__ static Unit unit(const Unit* piece, int number, Norm /*norm*/) {
    if (number < 2) return piece[number];
    return map_words(piece[0], piece[1], [](std::uint32_t a, std::uint32_t b) {
      return ((a ^ a >> 1) & Hamming2::kLowBits) | ((b ^ b << 1) & ~Hamming2::kLowBits);
    });
  }
};

/// A code of bits with a byte for each.
template <class Bits>
struct Spread : Bits {
  using Products = ByteProducts;
  static constexpr int kPieceUnits = 8 * Bits::kPieceUnits;

  __device__ static Unit unit(const Unit* piece, int number, typename Bits::Norm norm) {
    return map_words(
        Bits::unit(piece, number / 8, norm), {},
        [&](std::uint32_t word, std::uint32_t) { return word >> number % 8 & 0x01010101U; });
  }
};

/// 128 squares of a byte are below 2^23, and 256 below 2^24.
template <int kScoreBits>
struct L2Code : ExactCode<L2Bytes, 2, kScoreBits> {
  using Products = ByteProducts;
  static constexpr int kPieceChunks = 1, kPieceUnits = 1;

  __device__ static Unit unit(const Unit* piece, int /*number*/, std::int32_t /*norm*/) {
    return *piece;
  }
};

/// Rows of up to 256 floats, rounded to half precision. A value is a bound on the squared distance:
/// an upper one for the nearest and a lower one for marks. For the cosine, which is half of that
/// between the directions, rows are scaled to length 1 first.
struct FloatEstimates {
  using Products = HalfProducts;
  using Value = float;
  using Norm = float;
  static constexpr int kPieceChunks = 2, kPieceUnits = 1;
  static constexpr std::int32_t kSpan = 1 << 30;
  static constexpr Value kNone = INFINITY;
  static constexpr int kElementBytes = sizeof(float);

  bool of_directions;

  __device__ static Norm add_norm(Norm norm, Unit chunk) {
    for (const std::uint32_t word : {chunk.x, chunk.y, chunk.z, chunk.w}) {
      norm = fmaf(__uint_as_float(word), __uint_as_float(word), norm);
    }
    return norm;
  }
  /// Any other row is spelt as zeros, and its bounds are infinite.
  [[nodiscard]] __device__ bool is_in_range(Norm norm) const {
    return of_directions ? norm == 0 || (norm > 0x1p-100F && norm < 0x1p100F) : norm < 0x1p31F;
  }
  [[nodiscard]] __device__ Unit unit(const Unit* piece, int /*number*/, Norm norm) const {
    if (!is_in_range(norm)) return {};
    const float scale = of_directions && norm > 0 ? rsqrtf(norm) : 1;
    return map_words(piece[0], piece[1], [&](std::uint32_t a, std::uint32_t b) {
      const __half2_raw both =
          __floats2half2_rn(scale * __uint_as_float(a), scale * __uint_as_float(b));
      return std::uint32_t{both.x} | std::uint32_t{both.y} << 16;
    });
  }

  /// Rounding both rows to 11 bits moves 2 a.b by at most 2^-10 (|a|^2 + |b|^2). All that is
  /// rounded in float, here and in the exact distance, is under a quarter of that. The other terms
  /// are for elements that underflow, by 2^-25 each.
  [[nodiscard]] __device__ Value query_value(Norm norm, Goal goal) const {
    const float side = goal == Goal::kNearest ? 1 : -1;
    if (!is_in_range(norm)) return side * INFINITY;
    if (of_directions) norm = 1;
    return norm + side * (0x1.4p-10F * norm + 0x1p-19F * sqrtf(norm) + 0x1p-40F);
  }
  [[nodiscard]] __device__ Value train_value(Norm norm, Goal goal, std::int32_t /*in_span*/) const {
    return query_value(norm, goal);
  }
  __device__ static Value value(Value train, float sum) { return fmaf(sum, -2, train); }

  [[nodiscard]] __device__ Key key(Value value, Value query, std::int32_t /*span_start*/) const {
    const float squared = fmaxf(value + query, 0);
    if (squared == kNone) return matching::kNoKey;
    return matching::last_key_of(
        matching::real_score(of_directions ? squared / 2 : sqrtf(squared)));
  }
  [[nodiscard]] __device__ Value greatest(Key bound, Value query,
                                          std::int32_t /*span_start*/) const {
    const float distance = matching::real_distance(matching::score_in(bound));
    return (of_directions ? 2 * distance : distance * distance) - query;
  }
};

}  // namespace alidade::metrics
