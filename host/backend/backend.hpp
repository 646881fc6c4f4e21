#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include <alidade/plugin/host.h>

#include "host/backend/cholesky_operations.hpp"
#include "host/backend/data_operations.hpp"
#include "host/backend/graph_operations.hpp"
#include "host/backend/match_operations.hpp"
#include "host/backend/model_operations.hpp"
#include "host/backend/pairing_operations.hpp"
#include "host/backend/schur_operations.hpp"
#include "host/backend/sparse_matrix.hpp"

namespace alidade::host {

/// Rough times, from which the linear solver is chosen. They are constants of a kind of device and
/// never measured at run time, so that the choice, and with it every bit, is repeatable.
struct Speeds {
  double pcg_iteration_seconds;  ///< Whatever the size.
  double product_entry_seconds;  ///< For each Jacobian entry, in each PCG iteration.
  double pair_entry_seconds;     ///< For each entry of each pair's block in the dense matrix.
  double cholesky_column_seconds;
  double cholesky_flop_seconds;
};

struct DeviceFacts {
  alidade_device_kind kind;
  std::int32_t index;
  std::string model;
  std::int32_t multiprocessors;  ///< 0 on the CPU.
  bool slow_doubles;
  /// The on-chip memory in which a product can be summed.
  std::int64_t near_bytes;
  Speeds speeds;
};

enum class Memory : std::uint8_t {
  kDevice,
  kReport  ///< Results that the device writes and the host reads.
};

/// One device's memory and kernels. Work is queued in order, and is done after wait().
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual const DeviceFacts& facts() const = 0;

  /// Makes this device the thread's current one. Returns what leave() needs to undo that.
  virtual void* enter() noexcept { return nullptr; }
  virtual void leave(void* /*previous*/) noexcept {}

  [[nodiscard]] virtual void* stream() const { return nullptr; }
  virtual void set_stream(void* stream) = 0;

  /// Aligned to 256 bytes; null if there is no room.
  virtual void* allocate(Memory kind, std::size_t bytes) = 0;
  virtual void deallocate(Memory kind, void* memory) noexcept = 0;
  /// The bytes that can still be allocated. Too slow to ask at every allocation.
  [[nodiscard]] virtual std::int64_t room(Memory kind) const = 0;
  /// Whether a caller's pointer is to memory of the kind that the caller says.
  [[nodiscard]] virtual bool holds(alidade_device_kind claimed, const void* pointer) const = 0;

  /// Both are finished with the host's memory when they return. The device's side is packed.
  virtual void upload(const alidade_host& host, const StridedMatrix& from, void* to) = 0;
  virtual void download(const alidade_host& host, const void* from, const StridedMatrix& to) = 0;
  /// Fills a block, which no queued work may use, beside that work. Later work waits for it.
  virtual void upload(const alidade_host& host, std::span<const Parcel> parcels, void* block) = 0;
  virtual void zero(const alidade_host& host, void* memory, std::size_t bytes) = 0;

  virtual void run(const alidade_host& host, const DataOperation& operation) = 0;
  virtual void run(const alidade_host& host, const AssemblyOperation& operation) = 0;
  virtual void run(const alidade_host& host, const PcgOperation& operation) = 0;
  virtual void run(const alidade_host& host, const GraphOperation& operation) = 0;
  virtual void run(const alidade_host& host, const ModelOperation& operation) = 0;
  virtual void run(const alidade_host& host, const MatchOperation& operation) = 0;
  virtual void run(const alidade_host& host, const PairingOperation& operation) = 0;

  /// Overwrites `vector` with matrix^-1 vector. The matrix is stored by columns; its lower triangle
  /// is read and overwritten. `*failed`, on the device, is 0 if it is positive definite.
  virtual void solve_dense(const alidade_host& host, double* matrix, std::int32_t size,
                           double* vector, std::int32_t* failed) = 0;
  virtual void run(const alidade_host& host, const CholeskyOperation& operation) = 0;
  /// y = matrix x.
  virtual void multiply_sparse(const alidade_host& host, const SparseMatrix& matrix,
                               const double* x, double* y) = 0;

  virtual void wait() {}
  /// Waits for the work that was queued before the previous call, so that a loop can watch a report
  /// without ever leaving the device idle.
  virtual void keep_pace() {}
};

/// Makes a device the thread's current one while it lasts.
class DeviceScope {
 public:
  explicit DeviceScope(Backend& backend) : backend_(&backend), previous_(backend.enter()) {}
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() { backend_->leave(previous_); }

  /// Calls the caller's code with the caller's own device current, which that code may change.
  template <class Call>
  auto outside(const Call& call) {
    backend_->leave(previous_);
    const auto result = call();
    previous_ = backend_->enter();
    return result;
  }

 private:
  Backend* backend_;
  void* previous_;
};

/// The CUDA module's one exported symbol. The module and the library are always built together.
struct CudaModule {
  const char* release;
  std::int32_t (*count_devices)();
  Backend* (*open)(std::int32_t index);
};

}  // namespace alidade::host
