#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "host/backend/backend.hpp"

namespace alidade::host {

/// Memory that is kept for reuse. All work is on one stream, so a block can be handed out again as
/// soon as it is given back.
///
/// A request takes the oldest free block that fits without wasting half. Blocks made later cannot
/// change that choice, so a job that is repeated gets the same blocks and allocates nothing.
class Pool {
 public:
  struct Usage {
    std::int64_t in_use = 0, reserved = 0, peak_reserved = 0, allocations = 0;
  };

  Pool(Backend& backend, Memory kind) : backend_(&backend), kind_(kind) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  void* take(std::int64_t bytes);
  void give_back(void* memory) noexcept;
  /// Frees what is not in use, and starts the peaks afresh.
  void trim();

  [[nodiscard]] const Usage& usage() const { return usage_; }

 private:
  struct Block {
    void* memory;
    std::int64_t bytes;
    bool in_use;
  };

  Block& grow(std::int64_t bytes);
  void free_unused();

  Backend* backend_;
  Memory kind_;
  std::vector<Block> blocks_;  // oldest first
  Usage usage_;
  std::int64_t peak_in_use_ = 0;
};

/// An uninitialised array from a pool, which must outlive it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Pool& pool, std::int64_t count)
      : pool_(&pool), data_(static_cast<T*>(pool.take(count * std::int64_t{sizeof(T)}))) {}
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(data_, other.data_);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) pool_->give_back(data_);
  }

  [[nodiscard]] T* data() const { return data_; }

 private:
  Pool* pool_ = nullptr;
  T* data_ = nullptr;
};

}  // namespace alidade::host
