// A sweep on the tensor cores, for rows of up to kPieces pieces of a code (tensor_codes.cuh).
//
// A block owns a tile. Its queries stay in registers, in groups of 32, and its train rows pass
// through shared memory a panel at a time. The lane at place c of quad g sees the queries g + 8 r
// of each of its warp's groups, and keeps the results of the one with r = c.
#pragma once

#include <algorithm>
#include <cstdint>

#include <alidade/matching/cuda_sweep.cuh>

#include "tensor_codes.cuh"

namespace alidade::metrics {

using kernel::kWholeWarp;
using matching::kStrip;
using matching::kWordRows;

template <class Code, int kPieces>
struct Panel {
  static constexpr int kUnits = kPieces * Code::kPieceUnits;
  /// Groups of queries for each warp: two spare loads of train rows, where registers allow.
  static constexpr int kGroups = kUnits <= 8 ? 2 : 1;
  static constexpr int kThreads = kStrip / kGroups;
  static constexpr int kRows = kUnits <= 8 ? 256 : kUnits <= 16 ? 128 : 64;
  /// So many lanes load one row, which covers whole lines.
  static constexpr int kRowLanes = std::min(kPieces & -kPieces, 8);
  static_assert(kRows <= Code::kSpan);

  /// One row more puts the units of a row in different banks.
  Unit units[kUnits][kRows + 1];
  alignas(8) typename Code::Value values[kRows];

  /// Spells the rows from `first` on, up to the end of a word. Those past `end` are zeros.
  template <class ValueOf>
  __device__ __forceinline__ void load(const Code& code, matching::Rows rows, std::int32_t first,
                                       std::int32_t end, int chunks, const ValueOf& value_of) {
    constexpr int kOwnPieces = kPieces / kRowLanes;
    constexpr int kStep = kThreads / kRowLanes;
    constexpr int kAtOnce = std::max(8 / (kOwnPieces * Code::kPieceChunks), 1);
    const int part = static_cast<int>(threadIdx.x) % kRowLanes;
    const int count = min(matching::words_for(end - first) * kWordRows, kRows);
#pragma unroll 1
    for (int start = static_cast<int>(threadIdx.x) / kRowLanes; start < count;
         start += kAtOnce * kStep) {
      Unit pieces[kAtOnce][kOwnPieces][Code::kPieceChunks];
      ALIDADE_UNROLL
      for (int turn = 0; turn < kAtOnce && turn * kStep < kRows; ++turn) {
        const std::int32_t row = first + start + turn * kStep;
        ALIDADE_UNROLL
        for (int i = 0; i < kOwnPieces * Code::kPieceChunks; ++i) {
          const int piece = i / Code::kPieceChunks;
          const int chunk =
              (piece * kRowLanes + part) * Code::kPieceChunks + i % Code::kPieceChunks;
          pieces[turn][piece][i % Code::kPieceChunks] =
              row < end && chunk < chunks ? __ldg(rows.at<Unit>(row) + chunk) : Unit{};
        }
      }
      ALIDADE_UNROLL
      for (int turn = 0; turn < kAtOnce && turn * kStep < kRows; ++turn) {
        const int row = start + turn * kStep;
        if (row < count) store(code, pieces[turn], row, part, first + row < end, value_of);
      }
    }
  }

  /// Of 32 rows, in the order of the instructions' registers, which spares moves. Two units go
  /// together, by 16 rows; a last one alone has all the rows.
  __device__ __forceinline__ void read(int first, int unit, bool as_queries,
                                       Fragments& fragments) const {
    const int lane = kernel::lane();
    const int half = 16 * (unit % 2);
    const int pair = unit - unit % 2;
    if (pair == kUnits - 1) {
      load_fragments(&units[unit][first + lane], fragments);
    } else if (as_queries) {
      load_fragments(&units[pair + lane / 16][first + half + lane % 16], fragments);
    } else {
      load_fragments(&units[pair + lane / 8 % 2][first + half + lane / 16 * 8 + lane % 8],
                     fragments);
    }
  }

 private:
  template <int kOwnPieces, class ValueOf>
  __device__ __forceinline__ void store(const Code& code,
                                        const Unit (&pieces)[kOwnPieces][Code::kPieceChunks],
                                        int row, int part, bool exists, const ValueOf& value_of) {
    typename Code::Norm norm = 0;
    ALIDADE_UNROLL
    for (int i = 0; i < kOwnPieces * Code::kPieceChunks; ++i) {
      norm = Code::add_norm(norm, pieces[i / Code::kPieceChunks][i % Code::kPieceChunks]);
    }
    ALIDADE_UNROLL
    for (int other = 1; other < kRowLanes; other *= 2)
      norm += __shfl_xor_sync(kWholeWarp, norm, other);
    ALIDADE_UNROLL
    for (int i = 0; i < kOwnPieces * Code::kPieceUnits; ++i) {
      const int piece = i / Code::kPieceUnits;
      units[(piece * kRowLanes + part) * Code::kPieceUnits + i % Code::kPieceUnits][row] =
          code.unit(pieces[piece], i % Code::kPieceUnits, norm);
    }
    if (part == 0) values[row] = exists ? value_of(norm, row) : Code::kNone;
  }
};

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
      const Fragments& queries = groups[i / 8].fragments[alone ? unit : unit + half];
      if (alone) {
        Code::Products::add(sums[i / 8][n][half],
                            {queries[2 * half], queries[2 * half + 1], trains[0][n]});
      } else {
        Code::Products::add(sums[i / 8][n][half],
                            {queries[0], queries[1], trains[n / 2][n % 2 * 2]},
                            {queries[2], queries[3], trains[n / 2][n % 2 * 2 + 1]});
      }
    }
  }
}

template <class Code, int kPieces, Goal kGoal, bool kGated>
class TensorSweep {
 public:
  using Rows = Panel<Code, kPieces>;
  using Group = QueryGroup<Code, Rows::kUnits, kGoal>;

  __device__ TensorSweep(const matching::Sweep& call, const Code& code, Rows& panel)
      : call_(call),
        code_(code),
        panel_(panel),
        tile_(call.tile(static_cast<std::int32_t>(blockIdx.x))),
        chunks_((call.size * Code::kElementBytes + 15) / 16),
        first_query_(static_cast<int>(threadIdx.x) / kernel::kWarp * kWordRows * Rows::kGroups) {}

  __device__ __forceinline__ void run() {
    // The first train rows travel while the queries do.
    const std::int32_t ahead = tile_.begin + static_cast<int>(threadIdx.x);
    if (ahead < tile_.end) asm volatile("prefetch.global.L1 [%0];" ::"l"(tile_.trains.at(ahead)));
    load_queries();
    for (std::int32_t start = tile_.begin; start < tile_.end;) {
      const std::int32_t end = start + min(tile_.end - start, Code::kSpan);
      for (Group& group : groups_) group.open_span(code_, start);
      for (std::int32_t first = start; first < end; first += Rows::kRows) sweep_panel(first, start);
      for (Group& group : groups_) {
        if constexpr (kGoal == Goal::kNearest) group.close_span(code_, start);
      }
      start = end;
    }
    for (const Group& group : groups_) {
      if (kGoal == Goal::kNearest && group.own < tile_.query_count) {
        call_.best_of(static_cast<std::int32_t>(blockIdx.x))[group.own] = group.best;
      }
    }
  }

 private:
  __device__ __forceinline__ void load_queries() {
    ALIDADE_UNROLL
    for (int g = 0; g < Rows::kGroups; ++g) {
      Group& group = groups_[g];
      group.own = first_query_ + g * kWordRows + kernel::lane() % 4 * 8 + kernel::lane() / 4;
      if (kGoal == Goal::kMark && group.own < tile_.query_count) {
        group.bound = call_.bounds_of(static_cast<std::int32_t>(blockIdx.x))[group.own];
      }
    }
#pragma unroll 1
    for (int first = 0; first < tile_.query_count; first += Rows::kRows) {
      if (first > 0) __syncthreads();
      panel_.load(code_, tile_.queries, first, tile_.query_count, chunks_,
                  [&](auto norm, int /*row*/) { return code_.query_value(norm, kGoal); });
      __syncthreads();
      ALIDADE_UNROLL
      for (int g = 0; g < Rows::kGroups; ++g) {
        const int row = first_query_ + g * kWordRows - first;
        if (row < 0 || row >= min(Rows::kRows, tile_.query_count - first)) continue;
        ALIDADE_UNROLL
        for (int unit = 0; unit < Rows::kUnits; ++unit) {
          panel_.read(row, unit, true, groups_[g].fragments[unit]);
        }
        groups_[g].own_value = panel_.values[groups_[g].own - first];
      }
    }
  }

  __device__ __forceinline__ void sweep_panel(std::int32_t first, std::int32_t span_start) {
    __syncthreads();
    panel_.load(code_, tile_.trains, first, tile_.end, chunks_, [&](auto norm, int row) {
      return code_.train_value(norm, kGoal, first - span_start + row);
    });
    __syncthreads();
    if (first_query_ >= tile_.query_count) return;
    const int rows = min(tile_.end - first, Rows::kRows);
#pragma unroll 1
    for (int row = 0; row < rows; row += kWordRows) sweep_word(row, first + row);
  }

  __device__ __forceinline__ void sweep_word(int row, std::int32_t train) {
    std::uint32_t open[Rows::kGroups]{};
    ALIDADE_UNROLL
    for (int g = 0; g < Rows::kGroups && (kGated || kGoal == Goal::kMark); ++g) {
      open[g] = matching::gpu::open_bits(call_, tile_, groups_[g].own, train);
    }
    typename Group::Sum sums[Rows::kGroups][4][2][4]{};
    multiply<Code>(panel_, row, groups_, sums);
    ALIDADE_UNROLL
    for (int g = 0; g < Rows::kGroups; ++g) {
      const std::uint32_t seen_open = kGated ? transpose_in_quad(open[g]) : 0;
      std::uint32_t marks = 0;
      ALIDADE_UNROLL
      for (int n = 0; n < 4; ++n) {
        const auto* values = panel_.values + row + 8 * n + 2 * (kernel::lane() % 4);
        marks |= groups_[g].template take<kGated>(sums[g][n], n, values[0], values[1], seen_open);
      }
      if constexpr (kGoal == Goal::kMark) {
        marks = transpose_in_quad(marks) & open[g];
        if (groups_[g].own < tile_.query_count)
          call_.marks[tile_.word(groups_[g].own, train)] = marks;
      }
    }
  }

  const matching::Sweep& call_;
  const Code& code_;
  Rows& panel_;
  matching::Tile tile_;
  int chunks_;
  int first_query_;  // of the warp
  Group groups_[Rows::kGroups]{};
};

template <class Code, int kPieces, Goal kGoal, bool kGated>
__global__ void __launch_bounds__((Panel<Code, kPieces>::kThreads),
                                  (Panel<Code, kPieces>::kUnits <= 4    ? 4
                                   : Panel<Code, kPieces>::kUnits <= 8  ? 3
                                   : Panel<Code, kPieces>::kUnits <= 16 ? 2
                                                                        : 1))
    tensor_kernel(const __grid_constant__ matching::Sweep call, const __grid_constant__ Code code) {
  __shared__ Panel<Code, kPieces> panel;
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();  // a kernel that waits for this one may get ready
#endif
  TensorSweep<Code, kPieces, kGoal, kGated>(call, code, panel).run();
}

}  // namespace alidade::metrics
