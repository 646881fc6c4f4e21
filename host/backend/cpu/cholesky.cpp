#include <alidade/kernel/cpu.hpp>

#include "host/backend/cpu/cpu_backend.hpp"
#include "host/backend/cpu/tile_team.hpp"
#include "host/backend/cpu/vector_team.hpp"
#include "host/backend/kernels/add_blocks.hpp"
#include "host/backend/kernels/dense_front.hpp"
#include "host/backend/kernels/factorisation.hpp"
#include "host/backend/kernels/selected_inverse.hpp"

namespace alidade::host {
namespace {

std::int32_t* make_counters(const alidade_host& host, std::int64_t count) {
  auto* counters = kernel::scratch<std::int32_t>(host, count);
  std::fill_n(counters, count, 0);
  return counters;
}

template <class Team, class Method>
void employ(const alidade_host& host, int workers, const Method& method) {
  kernel::Cpu(host).for_each_range(workers, 1, [&](std::int64_t, std::int64_t) {
    Team team;
    method.work(team);
  });
}

void execute(const alidade_host& host, int threads, const Factorise& job) {
  *job.failed = 0;
  employ<TileTeam>(
      host, std::min(threads, job.schedule.workers),
      kernels::Factorisation(job, make_counters(host, kernels::Factorisation::counters(job))));
}

void execute(const alidade_host& host, int threads, const Substitute& job) {
  employ<VectorTeam>(
      host, std::min(threads, job.schedule.workers),
      kernels::Substitution(host, job, make_counters(host, kernels::Substitution::counters(job))));
}

template <class Job>
void execute(const alidade_host& host, int /*threads*/, const Job& job) {
  kernels::run(kernel::Cpu(host), job);
}

}  // namespace

void CpuBackend::run(const alidade_host& host, const CholeskyOperation& operation) {
  std::visit([&](const auto& job) { execute(host, threads_, job); }, operation);
}

// A threaded BLAS would give bits that depend on its thread count, a setting of the whole process.
void CpuBackend::solve_dense(const alidade_host& host, double* matrix, std::int32_t size,
                             double* vector, std::int32_t* failed) {
  kernels::solve_dense(kernel::Cpu(host), *this, kCpuTile, matrix, size, vector, failed);
}

}  // namespace alidade::host
