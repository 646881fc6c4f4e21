/// A reduction in one launch. Elements are cut into packets of 16 bytes by their index alone, and a
/// tile is four packets for each thread. Tiles are dealt in turn to a result's blocks, and the last
/// block to finish adds their sums in a fixed order. A short result takes only a warp.
#pragma once

#include <cstdint>

#include <alidade/kernel/cuda.cuh>
#include <alidade/kernel/scratch.hpp>
#include <alidade/reduction.hpp>
#include <alidade/reduction/cuda_fetch.cuh>

namespace alidade::reduction {
namespace cuda {

using kernel::kWarp;

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarp;
constexpr int kDepth = 4;

template <class Element>
using WordOf =
    std::conditional_t<sizeof(Element) <= 2,
                       std::conditional_t<sizeof(Element) == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<sizeof(Element) == 4, std::uint32_t, std::uint64_t>>;

template <class Functor, class Result>
struct Launch {
  alidade_reduce_task lone_task;
  const alidade_reduce_task* tasks;
  std::int32_t task_count;
  std::uint32_t* tickets;
  Result* partials;
  Pass<Functor> pass;
};

template <class Element, class Functor, class Result>
__device__ __forceinline__ void add_packet(const Functor& functor, const Fetched& got,
                                           Result& sums) {
  constexpr int kCount = kPacketBytes / sizeof(Element);
  Element a[kCount], b[kCount];
  memcpy(a, &got.a, sizeof a);
  memcpy(b, &got.b, sizeof b);
  const auto add_to = [&](auto* values) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if ((got.chosen >> i & 1U) != 0) add_terms(functor, a[i], b[i], values);
    }
  };
  if constexpr (std::is_same_v<Wide<Functor, Element>, typename Result::Total>) {
    add_to(sums.values);
  } else {
    Wide<Functor, Element> narrow[Functor::kSums]{};
    add_to(narrow);
    for (int k = 0; k < Functor::kSums; ++k) sums.values[k] += narrow[k];
  }
  sums.count += __popc(got.chosen);
}

/// A thread's packets from `first` to below `end`, of arrays that have aligned packets.
template <class Element, class Functor, class Result>
__device__ __forceinline__ void add_aligned(const Functor& functor, const alidade_reduce_task& task,
                                            std::uint32_t first, std::uint32_t end, int team,
                                            Result& sums) {
  using Packed = Rows<sizeof(Element)>;
  const bool flat = task.a.rank == 1 && task.b.rank == 1;
#pragma unroll 1
  for (std::uint32_t p = first; p < end; p += team * kDepth * task.pieces) {
    const auto index = [&](int k) { return min(p + k * team, end - 1); };
    const Packet *a[kDepth], *b[kDepth];
    if (flat) {
      for (int k = 0; k < kDepth; ++k) {
        a[k] = static_cast<const Packet*>(task.a.data) + index(k);
        b[k] = static_cast<const Packet*>(task.b.data) + index(k);
      }
    } else {
      for (int k = 0; k < kDepth; ++k) {
        a[k] = Packed(task.a).packet(index(k));
        b[k] = Packed(task.b).packet(index(k));
      }
    }
    Fetched got[kDepth];
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      got[k].a = load_now(a[k]);
      got[k].b = Paired<Functor> ? load_now(b[k]) : got[k].a;
      got[k].chosen = (1U << Packed::kCount) - 1;
    }
#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      if (k == 0 || p + k * team < end) add_packet<Element>(functor, got[k], sums);
    }
  }
}

/// The share of one thread, which is `member` of a team of that size, in a piece of a result.
template <class Element, class Functor>
__device__ __forceinline__ SumsOf<Functor, Element> thread_sums(const Functor& functor,
                                                                const alidade_reduce_task& task,
                                                                std::int64_t result, int piece,
                                                                int member, int team) {
  constexpr int kCount = kPacketBytes / sizeof(Element);
  const Rows<sizeof(Element)> a(task.a), b(task.b);
  const std::int64_t length = task.length, first = result * length;
  const std::uint32_t tile = team * kDepth, step = tile * task.pieces;  // in packets
  std::int64_t start = tile * piece, done = 0;
  SumsOf<Functor, Element> sums{};

  if (task.mask.data == nullptr && first % kCount == 0 && a.has_aligned_packets() &&
      b.has_aligned_packets()) {
    const auto begin = static_cast<std::uint32_t>(first / kCount);
    const auto whole = static_cast<std::uint32_t>(length / kCount);
    add_aligned<Element>(functor, task, begin + tile * piece + member, begin + whole, team, sums);
    // Only a last packet that is cut off can be left.
    if (length % kCount == 0 || whole % step / tile != static_cast<std::uint32_t>(piece))
      return sums;
    start = whole / tile * tile;
    done = whole;
  }

  const bool in_rows = a.serves(1) && b.serves(1);
  const std::int64_t packets = (length + kCount - 1) / kCount;
#pragma unroll 1
  for (; start < packets; start += step) {
#pragma unroll 1
    for (std::int64_t p = start + member; p < min(start + tile, packets); p += team) {
      if (p < done) continue;
      const int count = static_cast<int>(min(length - p * kCount, std::int64_t{kCount}));
      add_packet<Element>(
          functor,
          fetch<WordOf<Element>, Paired<Functor>>(task, in_rows, first + p * kCount, count), sums);
    }
  }
  return sums;
}

/// The sum over the first so many lanes, in lane 0.
template <class Result>
__device__ __forceinline__ void add_lanes(Result& sums, int lanes) {
#pragma unroll
  for (int half = lanes / 2; half > 0; half /= 2) {
    std::uint64_t words[sizeof sums / 8];
    memcpy(words, &sums, sizeof sums);
    for (std::uint64_t& word : words) word = __shfl_down_sync(kernel::kWholeWarp, word, half);
    Result other;
    memcpy(&other, words, sizeof other);
    sums += other;
  }
}

/// The sum over the block, in thread 0.
template <class Result>
__device__ __forceinline__ void add_threads(Result& sums, Result* of_warps) {
  add_lanes(sums, kWarp);
  if (kernel::lane() == 0) of_warps[threadIdx.x / kWarp] = sums;
  __syncthreads();
  if (threadIdx.x >= kWarp) return;
  sums = of_warps[threadIdx.x % kWarps];
  add_lanes(sums, kWarps);
}

/// Hands in the block's sums. The last block to do so gets true, and the total in thread 0.
template <class Result>
__device__ __forceinline__ bool add_pieces(Result& sums, Result* partials, std::uint32_t* ticket,
                                           int piece, int pieces, Result* of_warps) {
  bool last = false;
  if (threadIdx.x == 0) {
    partials[piece] = sums;
    // This orders the sums before and after it, without two full fences. The last ticket wraps to
    // 0.
    int drawn = 0;
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                 : "=r"(drawn)
                 : "l"(ticket), "r"(pieces - 1)
                 : "memory");
    last = drawn == pieces - 1;
  }
  if (__syncthreads_or(last) == 0) return false;
  sums = {};
#pragma unroll 2
  for (int p = static_cast<int>(threadIdx.x); p < pieces; p += kThreads) sums += partials[p];
  add_threads(sums, of_warps);
  return true;
}

/// Copies the block's task to shared memory. A warp reads parameters one address at a time, so each
/// takes a few words of them.
template <class Functor, class Result>
__device__ __forceinline__ void share_task(const Launch<Functor, Result>& launch,
                                           alidade_reduce_task& task) {
  constexpr unsigned kWords = sizeof task / sizeof(std::uint64_t);
  auto* words = reinterpret_cast<std::uint64_t*>(&task);
  if (launch.task_count == 1) {
    const auto* lone = reinterpret_cast<const std::uint64_t*>(&launch.lone_task);
    constexpr unsigned kShare = (kWords + kWarps - 1) / kWarps;
    const unsigned first = threadIdx.x / kWarp * kShare;
#pragma unroll
    for (unsigned k = 0; k < kShare; ++k) {
      if (kernel::lane() == 0 && first + k < kWords) words[first + k] = lone[first + k];
    }
  } else if (threadIdx.x < kWords) {
    const alidade_reduce_task& own = task_of(launch.tasks, launch.task_count, blockIdx.x);
    words[threadIdx.x] = __ldg(reinterpret_cast<const std::uint64_t*>(&own) + threadIdx.x);
  }
  __syncthreads();
}

template <class Element, class Functor, class Result>
__global__ void __launch_bounds__(kThreads, 4)
    reduce_kernel(const __grid_constant__ Launch<Functor, Result> launch) {
  __shared__ alidade_reduce_task task;
  __shared__ Result of_warps[kWarps];
  const int thread = static_cast<int>(threadIdx.x);
  share_task(launch, task);

  const Share share(task, blockIdx.x);
  const bool bunched = task.bunch > 1;
  const int member = bunched ? kernel::lane() : thread;
#pragma unroll 1
  for (std::int64_t r = share.first + (bunched ? thread / kWarp : 0); r < share.end; r += kWarps) {
    const std::int64_t result = task.first_result + r;
    Result sums = thread_sums<Element>(launch.pass.functor(result), task, r, share.piece, member,
                                       bunched ? kWarp : kThreads);
    if (bunched) {
      add_lanes(sums, kWarp);
    } else {
      add_threads(sums, of_warps);
    }
    if (task.pieces > 1 &&
        !add_pieces(sums, launch.partials + share.first_piece, launch.tickets + share.first_piece,
                    share.piece, task.pieces, of_warps)) {
      return;
    }
    if (member == 0) launch.pass.finish(result, sums);
  }
}

}  // namespace cuda

template <class Element, class Functor>
void run_pass(const kernel::Cuda& kernels, const alidade_reduce_call& call,
              const Pass<Functor>& pass) {
  using Result = SumsOf<Functor, Element>;
  const cuda::Launch<Functor, Result> launch{
      *call.first_task,
      call.tasks,
      call.count,
      call.tickets,
      kernel::scratch<Result>(kernels.host(), call.piece_count),
      pass};
  cuda::reduce_kernel<Element>
      <<<static_cast<unsigned>(call.job_count), cuda::kThreads, 0, kernels.stream()>>>(launch);
  kernel::check(cudaGetLastError());
}

}  // namespace alidade::reduction
