#include "host/backend/pool.hpp"

#include <algorithm>
#include <bit>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

constexpr std::int64_t kLeastBlock = 4096;
/// Jobs of ever new sizes leave blocks that fit nothing. They are freed once the pool holds this
/// many times the most that was ever in use, and more than a trifle.
constexpr std::int64_t kMostSlack = 3;
constexpr std::int64_t kTrifle = 16 << 20;

}  // namespace

Pool::~Pool() {
  for (const Block& block : free_) backend_->deallocate(kind_, block.memory);
}

Pool::Block Pool::take(std::int64_t bytes) {
  bytes = std::max(bytes, kLeastBlock);
  const auto fit = std::ranges::find_if(free_, [bytes](const Block& block) {
    return block.bytes >= bytes && block.bytes / 2 < bytes;
  });
  if (fit == free_.end()) return take_new(bytes);
  const Block block = *fit;
  free_.erase(fit);
  return lend(block);
}

Pool::Block Pool::take_new(std::int64_t bytes) { return lend(grow(bytes)); }

Pool::Block Pool::lend(const Block& block) {
  usage_.in_use += block.bytes;
  peak_in_use_ = std::max(peak_in_use_, usage_.in_use);
  return block;
}

void Pool::discard(const Block& block) noexcept {
  backend_->deallocate(kind_, block.memory);
  usage_.in_use -= block.bytes;
  usage_.reserved -= block.bytes;
  --block_count_;
}

void Pool::give_back(const Block& block) noexcept {
  free_.insert(std::ranges::upper_bound(free_, block.birth, {}, &Block::birth), block);
  usage_.in_use -= block.bytes;
}

void Pool::trim() {
  free_unused();
  usage_.peak_reserved = peak_in_use_ = usage_.in_use;
}

Pool::Block Pool::grow(std::int64_t bytes) {
  if (usage_.reserved > kMostSlack * peak_in_use_ + kTrifle) free_unused();
  free_.reserve(std::bit_ceil(block_count_ + 1));  // so that giving back cannot fail
  void* memory = backend_->allocate(kind_, bytes);
  if (memory == nullptr) {
    free_unused();
    memory = backend_->allocate(kind_, bytes);
  }
  if (memory == nullptr) {
    fail(ALIDADE_OUT_OF_MEMORY, "{} is out of memory: {} more bytes are needed, with {} in use",
         backend_->facts().model, bytes, usage_.in_use);
  }
  ++usage_.allocations;
  usage_.reserved += bytes;
  usage_.peak_reserved = std::max(usage_.peak_reserved, usage_.reserved);
  ++block_count_;
  return {memory, bytes, usage_.allocations};
}

void Pool::free_unused() {
  backend_->wait();  // queued work may still use them
  for (const Block& block : free_) {
    backend_->deallocate(kind_, block.memory);
    usage_.reserved -= block.bytes;
  }
  block_count_ -= free_.size();
  free_.clear();
}

}  // namespace alidade::host
