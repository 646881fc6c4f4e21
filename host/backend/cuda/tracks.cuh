// CUDA's walk over the tracks. A lane owns one factor, and a warp takes as many whole tracks at a
// time as fit in its 32 lanes, so each track's sum is a few shuffles and no Jacobian is read twice.
#pragma once

#include <cstdint>

#include "host/backend/cuda/columns.cuh"

namespace alidade::host {

/// One block fills a multiprocessor, since it may take all of the shared memory.
template <class Body>
constexpr int kTrackThreads = sizeof(typename Body::Scalar) == 4 ? 768 : 512;

template <class Body>
using ColumnsOf = Columns<typename Body::Scalar, Body::kWidth>;

/// Gives each lane the sum over its track. `heads` has a bit for each lane that begins one.
template <class T, int N>
__device__ __forceinline__ void sum_tracks(unsigned heads, T (&sum)[N]) {
  using kernel::kWholeWarp;
  const unsigned up_to_here = kWholeWarp >> (31 - kernel::lane());
  const int behind = kernel::lane() - (31 - __clz(static_cast<int>(heads & up_to_here)));
  const unsigned later = heads & ~up_to_here;
  const int tail = later != 0 ? __ffs(static_cast<int>(later)) - 2 : 31;
  ALIDADE_UNROLL
  for (int distance = 1; distance < kernel::kWarp; distance *= 2) {
    ALIDADE_UNROLL
    for (int k = 0; k < N; ++k) {
      const T below = __shfl_up_sync(kWholeWarp, sum[k], distance);
      if (distance <= behind) sum[k] += below;
    }
  }
  ALIDADE_UNROLL
  for (int k = 0; k < N; ++k) sum[k] = __shfl_sync(kWholeWarp, sum[k], tail);
}

/// Does the tracks that begin at `first` and fit in the warp, or one longer track, which it reads
/// twice. Returns where the next begins.
template <class Body>
__device__ __forceinline__ int walk_tile(const Body& body, const ColumnsOf<Body>& columns,
                                         typename Body::Scalar scale, int first, int end) {
  using kernel::kWarp;
  using kernel::kWholeWarp;
  const int lane = kernel::lane();
  const int track = body.track_of(min(first + lane, end - 1));
  const int cut_track = first + kWarp < end ? body.track_of(first + kWarp) : -1;

  typename Body::Scalar sum[Body::kSums] = {};
  typename Body::Factor factor;
  unsigned heads = 0;
  int last = end;
  int base = first;
  // The loads are issued before the tracks' ends are known, so that they all travel together.
  for (;; base += kWarp) {
    factor = body.gather(min(base + lane, last - 1), base + lane < last, columns, sum);
    if (base == first) {
      heads = __ballot_sync(kWholeWarp, track != __shfl_up_sync(kWholeWarp, track, 1)) | 1U;
      const int whole = kWarp - __popc(__ballot_sync(kWholeWarp, track == cut_track));
      last = whole > 0 ? min(end, first + whole) : body.track_from(first + 1);
    }
    if (base + kWarp >= last) break;
  }

  const bool head = (heads >> lane & 1U) != 0 && first + lane < last;
  if (head) body.begin(track, sum);
  sum_tracks(heads, sum);
  if (head) body.end(track, sum);
  if (!body.scatters()) return last;

  for (;; base -= kWarp) {
    body.scatter(min(base + lane, last - 1), base + lane < last, columns, factor, sum, scale);
    if (base == first) return last;
    factor = body.gather(base - kWarp + lane, false, columns, sum);
  }
}

template <class Body>
__global__ void __launch_bounds__(kTrackThreads<Body>, 1)
    tracks_kernel(const __grid_constant__ Body body, int near_columns) {
  extern __shared__ double shared[];
  if (body.skipped()) return;
  const std::int64_t count = body.job.tracks.factor_count;
  const std::int64_t warps = std::int64_t{gridDim.x} * (kTrackThreads<Body> / kernel::kWarp);
  const std::int64_t warp = kernel::grid_thread() / kernel::kWarp;
  int first = body.track_from(count * warp / warps);
  const int end = body.track_from(count * (warp + 1) / warps);
  const auto scale = body.scale();

  const ColumnsOf<Body> columns(static_cast<const typename Body::Scalar*>(body.job.direction),
                                body.job.product, near_columns, shared);
  while (first < end) first = walk_tile(body, columns, scale, first, end);
  if (body.scatters()) columns.flush();
}

}  // namespace alidade::host
