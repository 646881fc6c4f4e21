#pragma once

#include <array>
#include <memory>

#include <cuda.h>

#include "host/backend/backend.hpp"
#include "host/backend/cuda/dense_cholesky.hpp"
#include "host/backend/cuda/handles.hpp"
#include "host/backend/cuda/sparse_product.hpp"
#include "host/backend/cuda/staging.hpp"

namespace alidade::host {

/// The shared memory that a product's block needs beside the near columns.
constexpr std::int64_t kProductStageBytes = 36 << 10;

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(std::int32_t index);
  ~CudaBackend() override;

  /// Throws, with the reason, where there is none.
  static std::int32_t count_devices();

  [[nodiscard]] const DeviceFacts& facts() const override { return facts_; }
  void* enter() noexcept override;
  void leave(void* previous) noexcept override;
  [[nodiscard]] void* stream() const override { return stream_; }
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

  void wait() override;
  void keep_pace() override;

 private:
  /// Apart, so that they are made and destroyed while the device is current.
  struct Resources {
    explicit Resources(Backend& backend) : staging(backend) {}

    Stream own_stream = make_stream();
    std::array<Event, 2> paces{make_event(), make_event()};
    Staging staging;
    std::unique_ptr<DenseCholesky> cholesky;
    std::unique_ptr<SparseProduct> sparse_product;
  };

  // The driver's own calls, since the runtime's cannot put back a thread that had no context, and
  // would start device 0 in trying.
  decltype(&cuCtxGetCurrent) get_context_ = nullptr;
  decltype(&cuCtxSetCurrent) set_context_ = nullptr;
  DeviceFacts facts_;
  std::size_t total_bytes_ = 0;
  int matching_code_version_ = 0;
  std::unique_ptr<Resources> resources_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace alidade::host
