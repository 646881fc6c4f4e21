#include <alidade/kernel/cuda_algorithms.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "host/backend/cuda/cuda_backend.hpp"
#include "host/backend/kernels/matching.hpp"

namespace alidade::host {
namespace {

using kernel::check;
using kernels::Query;

constexpr int kMatchWords = sizeof(alidade_match) / sizeof(std::uint32_t);

/// A block owns a tile, and a thread one of its queries.
template <class Operation>
__global__ void __launch_bounds__(kStrip)
    query_kernel(const __grid_constant__ Operation job, std::int32_t segments) {
  Query query(job.portions, static_cast<std::int32_t>(blockIdx.x), segments);
  query.lane = static_cast<std::int32_t>(threadIdx.x);
  if (query.lane < query.tile.query_count) visit(job, query);
}

/// The block stores a run of matches by words. The result may be in the host's memory, where only
/// whole lines travel fast.
__device__ void store_run(const MatchOutput& output, std::int64_t first,
                          const alidade_match* staged, int count) {
  const std::int64_t room = output.capacity - first;
  const std::int64_t words = (count < room ? count : room) * kMatchWords;
  for (std::int64_t word = threadIdx.x; word < words; word += kStrip) {
    reinterpret_cast<std::uint32_t*>(output.matches + first)[word] =
        reinterpret_cast<const std::uint32_t*>(staged)[word];
  }
}

/// A block owns a strip. It publishes its count, and adds up those of the strips before it, which
/// started earlier. Unlike CUB's scan this is one launch, which is a fifth of a lone pair's time.
__global__ void __launch_bounds__(kStrip) emit_best_kernel(const __grid_constant__ EmitBest job) {
  constexpr int kCountBits = 16;
  using Scan = cub::BlockScan<int, kStrip, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage own_storage;
  __shared__ Scan::TempStorage earlier_storage;
  __shared__ alidade_match staged[2 * kStrip];

  Query query(job.portions, static_cast<std::int32_t>(blockIdx.x), 1);
  query.lane = static_cast<std::int32_t>(threadIdx.x);
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  alidade_match first{};
  alidade_match last{};
  int count = 0;
  if (query.lane < query.tile.query_count) {
    select(job, query, [&](const alidade_match& match) {
      if (count++ == 0) first = match;
      last = match;
    });
  }
  int place = 0;
  int total = 0;
  Scan(own_storage).ExclusiveSum(count, place, total);
  volatile std::uint64_t* published = job.strip_counts;
  if (threadIdx.x == 0) published[query.strip] = job.round << kCountBits | total;
  if (count > 0) staged[place] = first;
  if (count > 1) staged[place + 1] = last;

  int part = 0;
  for (int strip = query.lane; strip < query.strip; strip += kStrip) {
    std::uint64_t value = published[strip];
    while (value >> kCountBits != job.round) value = published[strip];
    part += static_cast<std::uint16_t>(value);
  }
  int earlier = 0;
  Scan(earlier_storage).ExclusiveSum(part, part, earlier);
  __syncthreads();
  const std::int64_t begin = (job.count_before != nullptr ? *job.count_before : 0) + earlier;
  store_run(job.output, begin, staged, total);
  if (threadIdx.x == 0) note_end(job, query, begin + total);
  if (job.finished == nullptr) return;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence_system();
    static_cast<volatile std::uint64_t*>(job.finished)[query.strip] = job.round;
  }
}

/// A thread owns a key. Those that a block keeps follow one another in the result.
__global__ void __launch_bounds__(kStrip)
    emit_listed_kernel(const __grid_constant__ EmitListed job) {
  using Scan = cub::BlockScan<int, kStrip, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  __shared__ alidade_match staged[kStrip];
  __shared__ std::int64_t begin;

  const std::int64_t i = kernel::grid_thread();
  const std::int64_t place = i < job.lists.count ? kernels::place_of(job, i) : -1;
  int rank = 0;
  int total = 0;
  Scan(storage).ExclusiveSum(place >= 0 ? 1 : 0, rank, total);
  if (place >= 0) staged[rank] = kernels::listed_match(job, i);
  if (place >= 0 && rank == 0) begin = place;
  __syncthreads();
  if (total > 0) store_run(job.output, begin, staged, total);
}

/// Up to this length, counting is faster than CUB, which gives each list a whole block. At 130 keys
/// it is 30 times as fast.
constexpr std::int32_t kLongestCountedList = 512;

/// A thread finds its key's place by counting the lower ones in its list.
struct PlaceByCounting {
  KeyLists lists;
  Key* sorted;

  __device__ void operator()(std::int64_t i) const {
    const std::int32_t* start = lists.starts + lists.slots[i];
    const std::int32_t begin = start[0];
    const std::int32_t end = start[1];
    if (end - begin > kLongestCountedList) return;
    const Key key = lists.keys[i];
    std::int32_t place = begin;
#pragma unroll 4
    for (std::int32_t other = begin; other < end; ++other) place += lists.keys[other] < key ? 1 : 0;
    sorted[place] = key;
  }
};

/// Leaves only the long lists to CUB.
struct EndLongList {
  const std::int32_t* starts;
  std::int32_t* ends;

  __device__ void operator()(std::int64_t slot) const {
    ends[slot] = starts[slot + (starts[slot + 1] - starts[slot] > kLongestCountedList ? 1 : 0)];
  }
};

class Executor : public kernel::Cuda {
 public:
  Executor(const alidade_host& host, bool overlaps) : Cuda(host), overlaps_(overlaps) {}

  template <class Operation>
  void for_each_query(const Portions& portions, std::int32_t segments, const Operation& job) const {
    query_kernel<<<portions.strips * segments, kStrip, 0, stream()>>>(job, segments);
    check(cudaGetLastError());
  }

  void sort(const KeyLists& lists, std::int32_t slots) const {
    if (lists.longest < 2) return;
    Key* sorted = kernel::scratch<Key>(host(), lists.count);
    if (lists.longest > kLongestCountedList) {
      auto* ends = kernel::scratch<std::int32_t>(host(), slots);
      for_each(slots, EndLongList{lists.starts, ends});
      std::size_t bytes = 0;
      const auto call = [&](void* storage) {
        check(cub::DeviceSegmentedSort::SortKeys(storage, bytes, lists.keys, sorted, lists.count,
                                                 slots, lists.starts, ends, stream()));
      };
      call(nullptr);
      call(kernel::scratch<char>(host(), static_cast<std::int64_t>(bytes)));
    }
    for_each(lists.count, PlaceByCounting{lists, sorted});
    check(cudaMemcpyAsync(lists.keys, sorted, lists.count * sizeof(Key), cudaMemcpyDeviceToDevice,
                          stream()));
  }

  void emit(const EmitBest& job) const {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t launch{dim3(job.portions.strips), dim3(kStrip), 0, stream(), &early,
                                    overlaps_ ? 1U : 0U};
    check(cudaLaunchKernelEx(&launch, emit_best_kernel, job));
  }

  void emit(const EmitListed& job) const {
    if (job.lists.count == 0) return;
    emit_listed_kernel<<<(job.lists.count - 1) / kStrip + 1, kStrip, 0, stream()>>>(job);
    check(cudaGetLastError());
  }

 private:
  bool overlaps_;  // whether a kernel may start before the last has ended, and wait for it
};

}  // namespace

void CudaBackend::run(const alidade_host& host, const MatchOperation& operation) {
  // Older code has no such wait, whatever card runs it.
  if (matching_code_version_ == 0) {
    cudaFuncAttributes code{};
    check(cudaFuncGetAttributes(&code, emit_best_kernel));
    matching_code_version_ = code.ptxVersion;
  }
  const Executor executor(host, matching_code_version_ >= 90);
  std::visit([&](const auto& job) { kernels::run(executor, job); }, operation);
}

}  // namespace alidade::host
