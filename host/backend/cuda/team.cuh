// A grid whose blocks are all resident, so that one kernel can hold several sums.
#pragma once

#include <cstdint>

#include <alidade/kernel/cuda.cuh>
#include <cooperative_groups.h>

#include "host/backend/kernels/conjugate_gradients.hpp"

namespace alidade::host {

constexpr int kTeamThreads = 1024;
/// Each sum of a body has its own partial results, so no barrier is needed between sums.
constexpr int kMostTeamSums = 2;

class Team {
  using TwoSums = kernels::TwoSums;

 public:
  /// `partials` has room for kMostTeamSums values for each block.
  __device__ explicit Team(TwoSums* partials) : partials_(partials) {}

  [[nodiscard]] __device__ static bool leads() { return kernel::grid_thread() == 0; }

  template <class Body>
  __device__ static void for_each(std::int64_t count, const Body& body) {
    const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
    for (std::int64_t i = kernel::grid_thread(); i < count; i += threads) body(i);
  }

  template <class Term>
  __device__ TwoSums sum(std::int64_t count, const Term& term) {
    __shared__ double by_warp[kMostTeamSums][kTeamThreads / kernel::kWarp][2];
    TwoSums own;
    for_each(count, [&](std::int64_t i) { own = own + term(i); });

    auto* warps = reinterpret_cast<TwoSums*>(by_warp[sums_done_]);
    TwoSums* blocks = partials_ + std::size_t{gridDim.x} * sums_done_++;
    own = warp_sum(own);
    if (kernel::lane() == 0) warps[threadIdx.x / kernel::kWarp] = own;
    __syncthreads();
    own = list_sum(warps, blockDim.x / kernel::kWarp);
    if (gridDim.x == 1) return own;
    if (threadIdx.x == 0) blocks[blockIdx.x] = own;
    cooperative_groups::this_grid().sync();
    return list_sum(blocks, gridDim.x);
  }

 private:
  /// A butterfly, so that every lane gets the same bits.
  __device__ static TwoSums warp_sum(TwoSums sums) {
    ALIDADE_UNROLL
    for (int distance = 1; distance < kernel::kWarp; distance *= 2) {
      sums = sums + TwoSums{__shfl_xor_sync(kernel::kWholeWarp, sums.first, distance),
                            __shfl_xor_sync(kernel::kWholeWarp, sums.second, distance)};
    }
    return sums;
  }

  __device__ static TwoSums list_sum(const TwoSums* list, unsigned count) {
    TwoSums sums;
    for (unsigned i = kernel::lane(); i < count; i += kernel::kWarp) sums = sums + list[i];
    return warp_sum(sums);
  }

  TwoSums* partials_;
  int sums_done_ = 0;
};

template <class Body>
__global__ void __launch_bounds__(kTeamThreads)
    team_kernel(const __grid_constant__ Body body, kernels::TwoSums* partials) {
  Team team(partials);
  body(team);
}

}  // namespace alidade::host
