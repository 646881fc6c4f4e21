#pragma once

#include "host/backend/backend.hpp"

namespace alidade::host {

/// Fills a block of the host's memory.
void pack_on_threads(const alidade_host& host, std::span<const Parcel> parcels, void* block);

/// Runs each operation to its end on the host's threads.
class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int threads) : threads_(threads) {}

  [[nodiscard]] const DeviceFacts& facts() const override;
  void set_stream(void* stream) override;

  void* allocate(Memory kind, std::size_t bytes) override;
  void deallocate(Memory kind, void* memory) noexcept override;
  [[nodiscard]] std::int64_t room(Memory kind) const override;
  [[nodiscard]] bool holds(alidade_device_kind claimed, const void* pointer) const override;

  void upload(const alidade_host& host, const StridedMatrix& from, void* to) override;
  void download(const alidade_host& host, const void* from, const StridedMatrix& to) override;
  void upload(const alidade_host& host, std::span<const Parcel> parcels, void* block) override;
  void zero(const alidade_host& host, void* memory, std::size_t bytes) override;

  void run(const alidade_host& host, const DataOperation& operation) override;
  void run(const alidade_host& host, const AssemblyOperation& operation) override;
  void run(const alidade_host& host, const PcgOperation& operation) override;
  void run(const alidade_host& host, const GraphOperation& operation) override;
  void run(const alidade_host& host, const ModelOperation& operation) override;
  void run(const alidade_host& host, const MatchOperation& operation) override;
  void run(const alidade_host& host, const PairingOperation& operation) override;
  void solve_dense(const alidade_host& host, double* matrix, std::int32_t size, double* vector,
                   std::int32_t* failed) override;
  void run(const alidade_host& host, const CholeskyOperation& operation) override;
  void multiply_sparse(const alidade_host& host, const SparseMatrix& matrix, const double* x,
                       double* y) override;

 private:
  int threads_;
};

}  // namespace alidade::host
