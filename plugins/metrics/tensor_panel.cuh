// Rows in shared memory, as a code (tensor_codes.cuh) spells those of up to kPieces pieces.
#pragma once

#include <algorithm>
#include <cstdint>

#include <alidade/kernel/cuda.cuh>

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

}  // namespace alidade::metrics
