#include "host/backend/pool.hpp"

#include <algorithm>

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
  for (const Block& block : blocks_) backend_->deallocate(kind_, block.memory);
}

void* Pool::take(std::int64_t bytes) {
  bytes = std::max(bytes, kLeastBlock);
  const auto fit = std::ranges::find_if(blocks_, [bytes](const Block& block) {
    return !block.in_use && block.bytes >= bytes && block.bytes / 2 < bytes;
  });
  Block& block = fit != blocks_.end() ? *fit : grow(bytes);
  block.in_use = true;
  usage_.in_use += block.bytes;
  peak_in_use_ = std::max(peak_in_use_, usage_.in_use);
  return block.memory;
}

void Pool::give_back(void* memory) noexcept {
  Block& block = *std::ranges::find(blocks_, memory, &Block::memory);
  block.in_use = false;
  usage_.in_use -= block.bytes;
}

void Pool::trim() {
  free_unused();
  usage_.peak_reserved = peak_in_use_ = usage_.in_use;
}

Pool::Block& Pool::grow(std::int64_t bytes) {
  if (usage_.reserved > kMostSlack * peak_in_use_ + kTrifle) free_unused();
  blocks_.reserve(blocks_.size() + 1);  // so that nothing can fail once the memory is taken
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
  return blocks_.emplace_back(Block{memory, bytes, false});
}

void Pool::free_unused() {
  backend_->wait();  // queued work may still use them
  std::erase_if(blocks_, [this](const Block& block) {
    if (block.in_use) return false;
    backend_->deallocate(kind_, block.memory);
    usage_.reserved -= block.bytes;
    return true;
  });
}

}  // namespace alidade::host
