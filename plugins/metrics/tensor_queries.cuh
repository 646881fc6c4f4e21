// Queries in registers, in groups of 32. The lane at place c of quad g sees the queries g + 8 r of
// each of its warp's groups, and keeps the results of the one with r = c.
#pragma once

#include <cstdint>

#include "tensor_panel.cuh"

namespace alidade::metrics {

/// Turns the word of a lane's own query into the bits of all that it sees, and back. Of those, bit
/// 8 n + 2 r + e is for the query g + 8 r and the train row 8 n + 2 c + e.
__device__ __forceinline__ std::uint32_t transpose_in_quad(std::uint32_t bits) {
  ALIDADE_UNROLL
  for (int other = 1; other <= 2; ++other) {
    const std::uint32_t low = other == 1 ? 0x33333333U : 0x0F0F0F0FU;
    const std::uint32_t got = __shfl_xor_sync(kWholeWarp, bits, other);
    bits = (kernel::lane() & other) != 0 ? (bits & ~low) | (got >> 2 * other & low)
                                         : (bits & low) | (got << 2 * other & ~low);
  }
  return bits;
}

/// A lane's part of 32 queries.
template <class Code, int kUnits, Goal kGoal>
struct QueryGroup {
  using Value = typename Code::Value;
  using Sum = typename Code::Products::Sum;

  Fragments fragments[kUnits];
  int own;  ///< In the strip.
  Value own_value;
  matching::TwoBest best;
  Key bound;
  Value lowest[4], second[4], greatest[4];  // within the span

  __device__ __forceinline__ void open_span(const Code& code, std::int32_t start) {
    ALIDADE_UNROLL
    for (int r = 0; r < 4; ++r) {
      lowest[r] = second[r] = Code::kNone;
      if constexpr (kGoal == Goal::kMark) {
        greatest[r] = __shfl_sync(kWholeWarp, code.greatest(bound, own_value, start), r, 4);
      }
    }
  }

  /// Takes in the sums with the eight train rows from 8 n on. Returns their marks.
  template <bool kGated>
  __device__ __forceinline__ std::uint32_t take(const Sum (&sums)[2][4], int n, Value left,
                                                Value right, std::uint32_t open) {
    std::uint32_t marks = 0;
    ALIDADE_UNROLL
    for (int r = 0; r < 4; ++r) {
      const std::uint32_t bit = 1U << (8 * n + 2 * r);
      Value x = Code::value(left, sums[r / 2][r % 2 * 2]);
      Value y = Code::value(right, sums[r / 2][r % 2 * 2 + 1]);
      if constexpr (kGoal == Goal::kMark) {
        if (x <= greatest[r]) marks |= bit;
        if (y <= greatest[r]) marks |= 2 * bit;
      } else {
        if (kGated && (open & bit) == 0) x = Code::kNone;
        if (kGated && (open & 2 * bit) == 0) y = Code::kNone;
        merge(lowest[r], second[r], min(x, y), max(x, y));
      }
    }
    return marks;
  }

  __device__ __forceinline__ void close_span(const Code& code, std::int32_t start) {
    // Each exchange halves the queries that a lane looks after.
    ALIDADE_UNROLL
    for (int other = 2; other >= 1; --other) {
      const bool upper = (kernel::lane() & other) != 0;
      ALIDADE_UNROLL
      for (int r = 0; r < other; ++r) {
        const Value x = __shfl_xor_sync(kWholeWarp, upper ? lowest[r] : lowest[r + other], other);
        const Value y = __shfl_xor_sync(kWholeWarp, upper ? second[r] : second[r + other], other);
        lowest[r] = upper ? lowest[r + other] : lowest[r];
        second[r] = upper ? second[r + other] : second[r];
        merge(lowest[r], second[r], x, y);
      }
    }
    best.take({code.key(lowest[0], own_value, start), code.key(second[0], own_value, start)});
  }

 private:
  __device__ __forceinline__ static void merge(Value& first, Value& next, Value low, Value high) {
    next = min(min(next, high), max(first, low));
    first = min(first, low);
  }
};

/// The sums of a warp's queries with one word of a panel's rows: by group, eight rows, 16 queries.
template <class Code, class Rows, class Group>
__device__ __forceinline__ void multiply(const Rows& panel, int first, const Group* groups,
                                         typename Group::Sum (&sums)[Rows::kGroups][4][2][4]) {
  ALIDADE_UNROLL
  for (int unit = 0; unit < Rows::kUnits; unit += 2) {
    const bool alone = unit == Rows::kUnits - 1;
    Fragments trains[2];
    panel.read(first, unit, false, trains[0]);
    if (!alone) panel.read(first, unit + 1, false, trains[1]);
    ALIDADE_UNROLL
    for (int i = 0; i < Rows::kGroups * 8; ++i) {
      const int n = i / 2 % 4;
      const int half = i % 2;
      const int query = 2 * half;
      const int train = n % 2 * 2;
      const Fragments& queries = groups[i / 8].fragments[alone ? unit : unit + half];
      if (alone) {
        Code::Products::add(sums[i / 8][n][half],
                            {queries[query], queries[query + 1], trains[0][n]});
      } else {
        Code::Products::add(sums[i / 8][n][half], {queries[0], queries[1], trains[n / 2][train]},
                            {queries[2], queries[3], trains[n / 2][train + 1]});
      }
    }
  }
}

}  // namespace alidade::metrics
