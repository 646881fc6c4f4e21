// A sweep on the tensor cores. A block owns a tile. Its queries stay in registers, and its train
// rows pass through shared memory a panel at a time.
#pragma once

#include <cstdint>

#include <alidade/matching/cuda_sweep.cuh>

#include "tensor_queries.cuh"

namespace alidade::metrics {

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
