#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "host/backend/backend.hpp"
#include "host/backend/log.hpp"
#include "host/backend/pool.hpp"
#include "host/backend/threads.hpp"

namespace alidade::host {

/// A back end with its memory, its threads and the services that kernels and plugins are lent.
class Device {
 public:
  Device(std::unique_ptr<Backend> backend, int threads);

  [[nodiscard]] Backend& backend() const { return *backend_; }
  [[nodiscard]] const DeviceFacts& facts() const { return backend_->facts(); }
  [[nodiscard]] int threads() const { return threads_.count(); }
  Log& log() { return log_; }
  [[nodiscard]] Pool::Usage usage() const;
  void trim();
  Pool& pool(Memory kind) { return kind == Memory::kDevice ? memory_ : reports_; }

  template <class T>
  Buffer<T> allocate(std::int64_t count) {
    return {memory_, count};
  }
  template <class T>
  Buffer<T> zeros(std::int64_t count) {
    auto buffer = allocate<T>(count);
    clear(buffer.data(), count);
    return buffer;
  }
  /// For results that the host reads after wait().
  template <class T>
  Buffer<T> allocate_report(std::int64_t count) {
    return {reports_, count};
  }
  template <class T>
  Buffer<T> upload(std::span<const T> values) {
    auto buffer = allocate<T>(static_cast<std::int64_t>(values.size()));
    upload(StridedMatrix::packed(const_cast<T*>(values.data()), ALIDADE_UINT8, 1,
                                 static_cast<std::int64_t>(values.size_bytes()), 1),
           buffer.data());
    return buffer;
  }
  template <class T>
  Buffer<T> upload(const std::vector<T>& values) {
    return upload(std::span(values));
  }
  template <class T>
  std::vector<T> download(const T* from, std::int64_t count) {
    std::vector<T> values(count);
    download(from, StridedMatrix::packed(values.data(), ALIDADE_UINT8, 1,
                                         count * std::int64_t{sizeof(T)}, 1));
    return values;
  }
  template <class T>
  void copy(const T* from, std::int64_t count, T* to) {
    const auto values =
        StridedMatrix::packed(const_cast<T*>(from), ALIDADE_UINT8, sizeof(T), count, 1);
    run(CopyMatrix{values, values.packed_at(to)});
  }
  template <class T>
  void clear(T* values, std::int64_t count) {
    zero(values, count * std::int64_t{sizeof(T)});
  }
  /// Records of `each` values, in the order given.
  template <class T>
  Buffer<T> permuted(const T* from, std::int32_t each, const std::int32_t* order,
                     std::int32_t count) {
    auto to = allocate<T>(std::int64_t{count} * each);
    run(Permute{order, count, each * std::int32_t{sizeof(T)}, from, to.data()});
    return to;
  }
  /// Records of `each` values, with room for `capacity` of them.
  template <class T>
  Buffer<T> enlarged(const T* from, std::int64_t each, std::int64_t count, std::int64_t capacity) {
    auto to = allocate<T>(capacity * each);
    const auto records = StridedMatrix::packed(const_cast<T*>(from), ALIDADE_UINT8,
                                               each * std::int64_t{sizeof(T)}, count, 1);
    run(CopyMatrix{records, records.packed_at(to.data())});
    return to;
  }
  void upload(const StridedMatrix& from, void* to);
  void upload(std::span<const Parcel> parcels, void* block);
  void download(const void* from, const StridedMatrix& to);
  void zero(void* memory, std::int64_t bytes);
  void wait() const { backend_->wait(); }

  template <class Operation>
  void run(const Operation& operation) {
    lend([&](const alidade_host& host) { backend_->run(host, operation); });
  }

  /// Runs an operation that has a report, and waits for that.
  template <class Operation>
  auto report_of(Operation operation) {
    const auto report = allocate_report<std::remove_pointer_t<decltype(operation.report)>>(1);
    operation.report = report.data();
    run(operation);
    wait();
    return *report.data();
  }

  /// Calls `call` with the host's services, and takes its scratch back. A failure that it reported
  /// through them is thrown, ahead of any that followed from it.
  template <class Call>
  void lend(const Call& call) {
    services_.table.stream = backend_->stream();
    const std::size_t lent_before = scratch_.size();  // by a filter that now asks for a search
    try {
      call(services_.table);
    } catch (...) {
      record_current_exception();
    }
    scratch_.resize(lent_before);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  /// The table comes first, so that a pointer to it leads back to the device.
  struct Services {
    alidade_host table;
    Device* device;
  };

  static Device& behind(const alidade_host* host);
  static void* lend_scratch(const alidade_host* host, std::int64_t bytes) noexcept;
  static void lend_threads(const alidade_host* host, std::int64_t count, std::int64_t grain,
                           alidade_range_fn body, void* user) noexcept;
  static void lend_log(const alidade_host* host, alidade_log_level level,
                       const char* message) noexcept;
  static alidade_status lend_fail(const alidade_host* host, const char* message) noexcept;
  void record_current_exception() noexcept;

  std::unique_ptr<Backend> backend_;
  Threads threads_;
  Log log_;
  Pool memory_;
  Pool reports_;
  Services services_;
  std::vector<Buffer<char>> scratch_;
  std::exception_ptr failure_;
  std::mutex failure_mutex_;
};

}  // namespace alidade::host
