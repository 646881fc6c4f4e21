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

  struct Block {
    void* memory = nullptr;
    std::int64_t bytes = 0, birth = 0;
  };

  Pool(Backend& backend, Memory kind) : backend_(&backend), kind_(kind) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  Block take(std::int64_t bytes);
  /// A new block, which leaves the choices of a repeated job as they were.
  Block take_new(std::int64_t bytes);
  void give_back(const Block& block) noexcept;
  /// Frees a block that nothing is likely to want again. A device first finishes its work.
  void discard(const Block& block) noexcept;
  /// Frees what is not in use, and starts the peaks afresh.
  void trim();

  [[nodiscard]] const Usage& usage() const { return usage_; }

 private:
  Block grow(std::int64_t bytes);
  Block lend(const Block& block);
  void free_unused();

  Backend* backend_;
  Memory kind_;
  std::vector<Block> free_;  // oldest first, with room for all blocks
  std::size_t block_count_ = 0;
  Usage usage_;
  std::int64_t peak_in_use_ = 0;
};

/// An uninitialised array from a pool, which must outlive it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Pool& pool, const Pool::Block& block) : pool_(&pool), block_(block) {}
  Buffer(Pool& pool, std::int64_t count)
      : Buffer(pool, pool.take(count * std::int64_t{sizeof(T)})) {}
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(block_, other.block_);
    return *this;
  }
  ~Buffer() {
    if (pool_ != nullptr) pool_->give_back(block_);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(block_.memory); }
  [[nodiscard]] std::int64_t capacity() const { return block_.bytes / std::int64_t{sizeof(T)}; }

  /// As Pool::discard.
  void discard() {
    if (pool_ != nullptr) std::exchange(pool_, nullptr)->discard(std::exchange(block_, {}));
  }

 private:
  Pool* pool_ = nullptr;
  Pool::Block block_;
};

}  // namespace alidade::host
