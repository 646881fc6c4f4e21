#include <algorithm>
#include <array>

#include <alidade/kernel/scratch.hpp>

#include "host/backend/cuda/cuda_backend.hpp"
#include "host/backend/cuda/team.cuh"
#include "host/backend/cuda/tracks.cuh"
#include "host/backend/kernels/product.hpp"

namespace alidade::host {
namespace {

using kernel::check;

/// With this few factors a warp usually has one tile, so a small problem waits for memory once.
constexpr int kLeastWarpFactors = 24;
/// The threads of a block in a team of several.
constexpr int kSpreadTeamThreads = 256;

int blocks_over(std::int64_t count, int each, int most) {
  return static_cast<int>(std::clamp<std::int64_t>((count + each - 1) / each, 1, most));
}

class PcgExecutor : public kernel::Cuda {
 public:
  static constexpr bool kHoldsBlocks = true;

  PcgExecutor(const alidade_host& host, const DeviceFacts& facts, int multiprocessors)
      : Cuda(host),
        most_shared_(static_cast<int>(facts.near_bytes + kProductStageBytes)),
        multiprocessors_(multiprocessors) {}

  template <class Body>
  void for_each_track(const Body& body) const {
    constexpr int kThreads = kTrackThreads<Body>;
    constexpr std::size_t kStageBytes = ColumnsOf<Body>::stage_bytes(kThreads);
    static_assert(kStageBytes <= kProductStageBytes);
    const Multiply& job = body.job;
    const int blocks = blocks_over(job.tracks.factor_count,
                                   kThreads / kernel::kWarp * kLeastWarpFactors, multiprocessors_);
    // Loading and flushing near columns must be repaid by a block's own sums into them.
    const std::int64_t sums = std::int64_t{job.tracks.factor_count} / blocks * job.slots[0].size;
    const int near = sums >= job.near_columns ? job.near_columns : 0;
    const std::size_t bytes =
        ColumnsOf<Body>::near_bytes(near) + (near < job.columns ? kStageBytes : 0);
    // Always the same value, since other contexts may be launching this kernel too.
    check(cudaFuncSetAttribute(tracks_kernel<Body>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               most_shared_));
    tracks_kernel<<<blocks, kThreads, bytes, stream()>>>(body, near);
    check(cudaGetLastError());
  }

  template <class Body>
  void together(std::int64_t count, Body body) const {
    if (count <= kTeamThreads) {
      const int warps = blocks_over(count, kernel::kWarp, kTeamThreads);
      team_kernel<<<1, warps * kernel::kWarp, 0, stream()>>>(body, nullptr);
      check(cudaGetLastError());
      return;
    }
    const int threads = count <= std::int64_t{kSpreadTeamThreads} * multiprocessors_
                            ? kSpreadTeamThreads
                            : kTeamThreads;
    const int blocks = blocks_over(count, threads, multiprocessors_);
    auto* partials =
        kernel::scratch<kernels::TwoSums>(host(), std::int64_t{kMostTeamSums} * blocks);
    std::array<void*, 2> arguments{&body, static_cast<void*>(&partials)};
    check(cudaLaunchCooperativeKernel(team_kernel<Body>, blocks, threads, arguments.data(), 0,
                                      stream()));
  }

 private:
  int most_shared_;
  int multiprocessors_;
};

}  // namespace

void CudaBackend::run(const alidade_host& host, const PcgOperation& operation) {
  const PcgExecutor executor(host, facts_, facts_.multiprocessors);
  std::visit([&](const auto& job) { kernels::run(executor, job); }, operation);
}

}  // namespace alidade::host
