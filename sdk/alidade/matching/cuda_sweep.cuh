/// Any metric's sweeps on CUDA's plain cores. A block owns a tile.
#pragma once

#include <cstdint>

#include <alidade/kernel/cuda.cuh>
#include <alidade/matching/tasks.hpp>
#include <alidade/metric.hpp>

namespace alidade::matching::gpu {

/// The bits of a word whose train rows a query may match.
__device__ inline std::uint32_t open_bits(const Sweep& call, const Tile& tile, int query,
                                          std::int32_t first) {
  if (query >= tile.query_count) return 0;
  if (call.gate != nullptr) return call.gate[tile.word(query, first)];
  return ~0U >> max(kWordRows - (tile.end - first), 0);
}

constexpr int kFoldThreads = 128;
constexpr int kFoldQueries = kStrip / kFoldThreads;

/// A thread's sums for two queries and a word of train rows. The rows pass through shared memory a
/// slab at a time, and each load from there serves both queries.
template <class Metric>
struct FoldSums {
  using Piece = Chunk<Word<Metric>>;
  static constexpr int kSlabChunks = 16;
  using Slab = Piece[kWordRows][kSlabChunks];

  typename Metric::Sum sums[kFoldQueries][kWordRows]{};

  __device__ __forceinline__ void add_rows(const Piece* const* queries, const Tile& tile,
                                           std::int32_t first, int words, Slab& slab) {
    const auto thread = static_cast<int>(threadIdx.x);
    const int chunks = (words + Piece::kWords - 1) / Piece::kWords;
    for (int start = 0; start < chunks; start += kSlabChunks) {
      const int count = min(chunks - start, kSlabChunks);
      __syncthreads();
      for (int i = thread; i < kWordRows * kSlabChunks; i += kFoldThreads) {
        const int row = i / kSlabChunks;
        const int chunk = i % kSlabChunks;
        if (chunk >= count) continue;
        slab[row][chunk] = tile.trains.at<Piece>(min(first + row, tile.end - 1))[start + chunk];
      }
      __syncthreads();
      if (thread >= tile.query_count) continue;
      const int whole = min(words / Piece::kWords - start, count);
#pragma unroll 1
      for (int chunk = 0; chunk < whole; ++chunk) {
        add<Piece>([&](int query) { return queries[query][start + chunk]; },
                   [&](int row) { return slab[row][chunk]; });
      }
#pragma unroll 1
      for (int word = 0; whole < count && word < words % Piece::kWords; ++word) {
        add<Single>([&](int query) { return Single{queries[query][start + whole].words[word]}; },
                    [&](int row) { return Single{slab[row][whole].words[word]}; });
      }
    }
  }

 private:
  struct Single {
    Word<Metric> words[1];
  };

  template <class Part, class OfQuery, class OfRow>
  __device__ __forceinline__ void add(const OfQuery& of_query, const OfRow& of_row) {
    Part own[kFoldQueries];
    ALIDADE_UNROLL
    for (int query = 0; query < kFoldQueries; ++query) own[query] = of_query(query);
    ALIDADE_UNROLL
    for (int row = 0; row < kWordRows; ++row) {
      const Part other = of_row(row);
      ALIDADE_UNROLL
      for (int k = 0; k < static_cast<int>(std::size(other.words)); ++k) {
        ALIDADE_UNROLL
        for (int query = 0; query < kFoldQueries; ++query) {
          sums[query][row] = Metric::add(sums[query][row], own[query].words[k], other.words[k]);
        }
      }
    }
  }
};

/// One query's two nearest, or its marks for one word.
template <Goal kGoal>
struct Selection {
  TwoBest best;
  Key bound = 0;
  std::uint32_t marks = 0;

  /// Train rows come in order, so an equal score never displaces an earlier one.
  __device__ __forceinline__ void take(Score score, std::int32_t train, std::uint32_t open_bit) {
    if constexpr (kGoal == Goal::kMark) {
      if (key_of(score, train) <= bound) marks |= open_bit;
    } else if (score < score_in(best.second) && open_bit != 0) {
      best.take(key_of(score, train));
    }
  }
};

template <class Metric, Goal kGoal>
__global__ void __launch_bounds__(kFoldThreads) fold_kernel(const __grid_constant__ Sweep call) {
  using Sums = FoldSums<Metric>;
  __shared__ typename Sums::Slab slab;
  __shared__ Summary<Metric> train_summaries[kFoldThreads];
  const auto number = static_cast<std::int32_t>(blockIdx.x);
  const auto thread = static_cast<int>(threadIdx.x);
  const Tile tile = call.tile(number);

  const typename Sums::Piece* queries[kFoldQueries];
  Summary<Metric> summaries[kFoldQueries];
  Selection<kGoal> selections[kFoldQueries];
  ALIDADE_UNROLL
  for (int k = 0; k < kFoldQueries; ++k) {
    const int query = min(thread + k * kFoldThreads, tile.query_count - 1);
    queries[k] = tile.queries.at<typename Sums::Piece>(query);
    summaries[k] = summarise<Metric>(tile.queries.at(query), call.size);
    if constexpr (kGoal == Goal::kMark) selections[k].bound = call.bounds_of(number)[query];
  }
  for (std::int32_t first = tile.begin; first < tile.end; first += kWordRows) {
    const int summarised = (first - tile.begin) % kFoldThreads;
    if (!std::is_empty_v<Summary<Metric>> && summarised == 0) {
      __syncthreads();
      train_summaries[thread] =
          summarise<Metric>(tile.trains.at(min(first + thread, tile.end - 1)), call.size);
    }
    Sums sums;
    sums.add_rows(queries, tile, first, word_count<Metric>(call.size), slab);
    ALIDADE_UNROLL
    for (int k = 0; k < kFoldQueries; ++k) {
      const int query = thread + k * kFoldThreads;
      if (query >= tile.query_count) continue;
      const std::uint32_t open = open_bits(call, tile, query, first);
      selections[k].marks = 0;
      ALIDADE_UNROLL
      for (int row = 0; row < kWordRows; ++row) {
        const auto found =
            finish<Metric>(sums.sums[k][row], summaries[k], train_summaries[summarised + row]);
        selections[k].take(score_of(found), first + row, open & 1U << row);
      }
      if constexpr (kGoal == Goal::kMark) call.marks[tile.word(query, first)] = selections[k].marks;
    }
  }
  if constexpr (kGoal == Goal::kNearest) {
    ALIDADE_UNROLL
    for (int k = 0; k < kFoldQueries; ++k) {
      const int query = thread + k * kFoldThreads;
      if (query < tile.query_count) call.best_of(number)[query] = selections[k].best;
    }
  }
}

/// Shared memory that a block gets without asking.
constexpr std::size_t kMostStagedBytes = 48 << 10;

template <class Element>
ALIDADE_FN int chunks_in(int size) {
  return (size + Chunk<Element>::kWords - 1) / Chunk<Element>::kWords;
}

template <class Element>
__device__ const Element* elements_at(const uint4* row) {
  return static_cast<const Element*>(__builtin_assume_aligned(row, sizeof(uint4)));
}

/// For a metric on whole rows. A thread keeps one query's selection, but its warp works on that
/// query together, with a train row for each lane. Those are staged `pitch` chunks apart, which
/// puts them in different banks, unless that is 0.
template <class Metric, Goal kGoal>
__global__ void __launch_bounds__(kStrip)
    rows_kernel(const __grid_constant__ Sweep call, int pitch) {
  using Element = typename Metric::Element;
  using kernel::kWholeWarp;
  extern __shared__ uint4 staged_rows[];
  const auto number = static_cast<std::int32_t>(blockIdx.x);
  const auto own = static_cast<int>(threadIdx.x);
  const int lane = kernel::lane();
  const Tile tile = call.tile(number);
  const int chunks = chunks_in<Element>(call.size);
  const int own_row = lane * pitch;

  Selection<kGoal> selection;
  if (kGoal == Goal::kMark && own < tile.query_count) selection.bound = call.bounds_of(number)[own];
  for (std::int32_t first = tile.begin; first < tile.end; first += kWordRows) {
    __syncthreads();
    for (int row = own / kernel::kWarp; pitch > 0 && row < min(tile.end - first, kWordRows);
         row += kStrip / kernel::kWarp) {
      const auto* from = tile.trains.at<uint4>(first + row);
      for (int i = lane; i < chunks; i += kernel::kWarp) staged_rows[row * pitch + i] = from[i];
    }
    __syncthreads();
    const std::uint32_t own_open = open_bits(call, tile, own, first);
    for (int holder = 0; holder < min(tile.query_count - (own - lane), kernel::kWarp); ++holder) {
      const Element* query = elements_at<Element>(tile.queries.at<uint4>(own - lane + holder));
      Key key = kNoKey;
      if ((__shfl_sync(kWholeWarp, own_open, holder) >> lane & 1U) != 0) {
        const Element* train = elements_at<Element>(
            pitch > 0 ? staged_rows + own_row : tile.trains.at<uint4>(first + lane));
        key = key_of(score_of(Metric{}(query, train, call.size)), first + lane);
      }
      const Key bound = kGoal == Goal::kMark ? selection.bound : selection.best.second - 1;
      std::uint32_t within =
          __ballot_sync(kWholeWarp, key <= __shfl_sync(kWholeWarp, bound, holder));
      if (lane == holder) selection.marks = within;
      for (; kGoal == Goal::kNearest && within != 0; within &= within - 1) {
        const Key better = __shfl_sync(kWholeWarp, key, __ffs(static_cast<int>(within)) - 1);
        if (lane == holder) selection.best.take(better);
      }
    }
    if (kGoal == Goal::kMark && own < tile.query_count) {
      call.marks[tile.word(own, first)] = selection.marks;
    }
  }
  if (kGoal == Goal::kNearest && own < tile.query_count) call.best_of(number)[own] = selection.best;
}

}  // namespace alidade::matching::gpu

namespace alidade::matching {

/// A plugin may offer a faster form, such as one on tensor cores, as a function
/// `bool sweep_faster(const Metric&, Goal, const kernel::Cuda&, const Sweep&)` beside its metric,
/// which returns false for a call that it leaves to this one.
template <class Metric, Goal kGoal>
void sweep(const kernel::Cuda& device, const Sweep& call) {
  if constexpr (requires { sweep_faster(Metric{}, kGoal, device, call); }) {
    if (sweep_faster(Metric{}, kGoal, device, call)) return;
  }
  device.host().log(&device.host(), ALIDADE_LOG_DEBUG, "matching with plain instructions");
  if constexpr (Fold<Metric>) {
    gpu::fold_kernel<Metric, kGoal>
        <<<call.tile_count(), gpu::kFoldThreads, 0, device.stream()>>>(call);
  } else {
    constexpr std::size_t kWordBytes = kWordRows * sizeof(uint4);
    int pitch = gpu::chunks_in<typename Metric::Element>(call.size) | 1;
    if (pitch * kWordBytes > gpu::kMostStagedBytes) pitch = 0;
    gpu::rows_kernel<Metric, kGoal>
        <<<call.tile_count(), kStrip, pitch * kWordBytes, device.stream()>>>(call, pitch);
  }
  kernel::check(cudaGetLastError());
}

}  // namespace alidade::matching
