// A whole factorisation, or a whole solve, is one launch: a tree of small fronts would otherwise
// spend its time between kernels.
#include "host/backend/cuda/cuda_backend.hpp"
#include "host/backend/cuda/tile_team.cuh"
#include "host/backend/cuda/vector_team.cuh"
#include "host/backend/kernels/add_blocks.hpp"
#include "host/backend/kernels/dense_front.hpp"
#include "host/backend/kernels/factorisation.hpp"
#include "host/backend/kernels/selected_inverse.hpp"

namespace alidade::host {
namespace {

/// With 2, wide trees take a third longer. The registers allow no more.
constexpr int kBlocksPerMultiprocessor = 4;
/// On an H100, cuSOLVER is faster only past this size, and it takes 100 ms to load.
constexpr std::int32_t kMostOwnDense = 2304;

template <class Team, class Method>
__global__ void __launch_bounds__(Team::kThreads, kBlocksPerMultiprocessor)
    team_kernel(const __grid_constant__ Method method) {
  __shared__ typename Team::Shared shared;
  Team team(shared);
  method.work(team);
}

std::int32_t* make_counters(const kernel::Cuda& cuda, std::int64_t count) {
  auto* counters = kernel::scratch<std::int32_t>(cuda.host(), count);
  kernel::check(cudaMemsetAsync(counters, 0, count * sizeof *counters, cuda.stream()));
  return counters;
}

template <class Team, class Method>
void employ(const kernel::Cuda& cuda, int multiprocessors, std::int64_t workers,
            const Method& method) {
  const auto blocks = static_cast<unsigned>(std::clamp<std::int64_t>(
      workers, 1, std::int64_t{multiprocessors} * kBlocksPerMultiprocessor));
  team_kernel<Team><<<blocks, Team::kThreads, 0, cuda.stream()>>>(method);
  kernel::check(cudaGetLastError());
}

void execute(const kernel::Cuda& cuda, int multiprocessors, const Factorise& job) {
  kernel::check(cudaMemsetAsync(job.failed, 0, sizeof *job.failed, cuda.stream()));
  employ<TileBlock>(
      cuda, multiprocessors, job.schedule.workers,
      kernels::Factorisation(job, make_counters(cuda, kernels::Factorisation::counters(job))));
}

void execute(const kernel::Cuda& cuda, int multiprocessors, const Substitute& job) {
  std::int32_t* counters = make_counters(cuda, kernels::Substitution::counters(job));
  employ<VectorBlock>(cuda, multiprocessors, std::int64_t{2} * job.schedule.workers * job.count,
                      kernels::Substitution(cuda.host(), job, counters));
}

template <class Job>
void execute(const kernel::Cuda& cuda, int /*multiprocessors*/, const Job& job) {
  kernels::run(cuda, job);
}

}  // namespace

void CudaBackend::run(const alidade_host& host, const CholeskyOperation& operation) {
  std::visit([&](const auto& job) { execute(kernel::Cuda(host), facts_.multiprocessors, job); },
             operation);
}

void CudaBackend::solve_dense(const alidade_host& host, double* matrix, std::int32_t size,
                              double* vector, std::int32_t* failed) {
  if (size <= kMostOwnDense) {
    kernels::solve_dense(kernel::Cuda(host), *this, kCudaTile, matrix, size, vector, failed);
    return;
  }
  if (!resources_->cholesky) resources_->cholesky = std::make_unique<DenseCholesky>();
  resources_->cholesky->solve(host, matrix, size, vector, failed);
}

}  // namespace alidade::host
