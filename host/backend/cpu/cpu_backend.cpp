#include "host/backend/cpu/cpu_backend.hpp"

#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

#include <alidade/kernel/cpu.hpp>

#include "host/backend/host_copy.hpp"
#include "host/backend/host_memory.hpp"
#include "host/backend/kernels/data.hpp"
#include "host/fail.hpp"

namespace alidade::host {
namespace {

constexpr std::int64_t kCopyGrainBytes = 1 << 18;
constexpr std::size_t kAlignment = 256;
constexpr std::size_t kHugePage = 2 << 20;

}  // namespace

const DeviceFacts& CpuBackend::facts() const {
  // Speeds are for one core of a Zen 5, on bundle adjustment.
  static const DeviceFacts facts{.kind = ALIDADE_CPU,
                                 .index = 0,
                                 .model = "CPU",
                                 .multiprocessors = 0,
                                 .slow_doubles = false,
                                 .near_bytes = 0,
                                 .speeds = {.pcg_iteration_seconds = 5e-6,
                                            .product_entry_seconds = 0.5e-9,
                                            .pair_entry_seconds = 0.4e-9,
                                            .cholesky_column_seconds = 0.1e-6,
                                            .cholesky_flop_seconds = 0.015e-9}};
  return facts;
}

void CpuBackend::set_stream(void* /*stream*/) { refuse("a context on the CPU has no stream"); }

void* CpuBackend::allocate(Memory /*kind*/, std::size_t bytes) {
  // Huge pages make the first touch, and gathers over the Jacobians, much cheaper.
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kAlignment, bytes) != 0) return nullptr;
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void CpuBackend::deallocate(Memory /*kind*/, void* memory) noexcept { std::free(memory); }

std::int64_t CpuBackend::room(Memory /*kind*/) const { return available_host_bytes(); }

bool CpuBackend::holds(alidade_device_kind claimed, const void* /*pointer*/) const {
  return claimed == ALIDADE_CPU;
}

void CpuBackend::upload(const alidade_host& host, const StridedMatrix& from, void* to) {
  kernel::Cpu(host).for_each_range(from.rows * from.columns, kCopyGrainBytes / from.element_size,
                                   [&](std::int64_t begin, std::int64_t end) {
                                     pack(from, begin, end,
                                          static_cast<char*>(to) + begin * from.element_size);
                                   });
}

void CpuBackend::download(const alidade_host& host, const void* from, const StridedMatrix& to) {
  kernel::Cpu(host).for_each_range(
      to.rows * to.columns, kCopyGrainBytes / to.element_size,
      [&](std::int64_t begin, std::int64_t end) {
        unpack(static_cast<const char*>(from) + begin * to.element_size, begin, end, to);
      });
}

void pack_on_threads(const alidade_host& host, std::span<const Parcel> parcels, void* block) {
  kernel::Cpu(host).for_each_range(
      parcels.back().end(), kCopyGrainBytes, [&](std::int64_t begin, std::int64_t end) {
        pack_parcels(parcels, begin, end, static_cast<char*>(block) + begin, std::memcpy);
      });
}

void CpuBackend::upload(const alidade_host& host, std::span<const Parcel> parcels, void* block) {
  pack_on_threads(host, parcels, block);
}

void CpuBackend::zero(const alidade_host& host, void* memory, std::size_t bytes) {
  kernel::Cpu(host).for_each_range(
      static_cast<std::int64_t>(bytes), kCopyGrainBytes, [&](std::int64_t begin, std::int64_t end) {
        std::memset(static_cast<char*>(memory) + begin, 0, end - begin);
      });
}

void CpuBackend::run(const alidade_host& host, const DataOperation& operation) {
  std::visit([&](const auto& job) { kernels::run(kernel::Cpu(host), job); }, operation);
}

}  // namespace alidade::host
