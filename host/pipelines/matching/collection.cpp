#include "host/pipelines/matching/collection.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include <alidade/graph.h>

#include "host/arguments.hpp"

namespace alidade::host {
namespace {

constexpr std::array kOptions{
    number_option(ALIDADE_OPTION_INTEGER, "device_bytes", "-1", -1, kUnlimited,
                  "The most bytes to keep on the device; -1 is half of what it has free. Other "
                  "sets stay on the host, and are streamed")};

std::int64_t bytes_of(const DescriptorSet& set) {
  return set.descriptors.bytes() + set.keypoints.bytes();
}

}  // namespace

/// Counts itself in one of the collection's totals while it lasts.
struct Collection::Block {
  Block(std::int64_t& counted_in, std::int64_t size) : total(&counted_in), bytes(size) {
    *total += bytes;
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() { *total -= bytes; }

  std::int64_t* total;
  std::int64_t bytes;
  Buffer<char> on_device;
  std::unique_ptr<char[]> on_host;
};

Collection::Collection(Device& device, const CheckedOptions& options)
    : device_(&device), most_device_bytes_(options.integer("device_bytes")) {}

// A pool that was left thousands of blocks would be slow to search.
Collection::~Collection() {
  constexpr std::int64_t kFewBlocks = 64;
  if (std::ranges::unique(blocks_).begin() - blocks_.begin() <= kFewBlocks) return;
  for (const auto& block : blocks_) {
    if (block) block->on_device.discard();
  }
}

OptionTable Collection::option_table() { return kOptions; }

alidade_collection_info Collection::info() const {
  return {0, static_cast<std::int32_t>(sets_.size()), device_bytes_, host_bytes_};
}

// Asking the device takes as long as uploading a set, so a small collection never does.
std::int64_t Collection::room_for(std::int64_t bytes) {
  constexpr std::int64_t kTrifle = 16 << 20;
  if (most_device_bytes_ < 0) {
    if (device_->facts().kind == ALIDADE_CPU || device_bytes_ + bytes <= kTrifle) return bytes;
    const Pool::Usage pool = device_->pool(Memory::kDevice).usage();
    most_device_bytes_ =
        (device_->backend().room(Memory::kDevice) + pool.reserved - pool.in_use) / 2;
  }
  return most_device_bytes_ - device_bytes_;
}

std::shared_ptr<Collection::Block> Collection::copy(std::span<DescriptorSet> sets, bool to_host) {
  std::int64_t bytes = 0;
  for (const DescriptorSet& set : sets) bytes += bytes_of(set);
  if (bytes == 0) return nullptr;
  auto block = std::make_shared<Block>(to_host ? host_bytes_ : device_bytes_, bytes);
  if (to_host) {
    block->on_host = std::make_unique_for_overwrite<char[]>(bytes);
  } else {
    block->on_device = device_->allocate<char>(bytes);
  }
  char* memory = to_host ? block->on_host.get() : block->on_device.data();

  Shipment shipment;
  bool reads_device = false;
  for (DescriptorSet& set : sets) {
    for (Source* source : {&set.descriptors, &set.keypoints}) {
      reads_device |= !source->on_host;
      if (source->matrix.rows > 0) {
        *source = source->shipped_to(memory + shipment.add(*source), to_host);
      }
    }
  }
  if (to_host) {
    shipment.keep_on_host(*device_, memory);
    return block;
  }
  device_->wait();  // the pool's block may have been scratch
  shipment.send(*device_, memory);
  if (reads_device) device_->wait();
  return block;
}

/// The device bytes of the blocks that only these sets use.
std::int64_t Collection::freed_by(std::int32_t first, std::int32_t count) const {
  std::map<const Block*, std::int64_t> uses;
  std::int64_t bytes = 0;
  for (const auto& block : std::span(blocks_).subspan(first) | std::views::take(count)) {
    if (block && !block->on_host && ++uses[block.get()] == block.use_count()) bytes += block->bytes;
  }
  return bytes;
}

void Collection::put(std::int32_t first, std::int32_t count, const alidade_array* descriptors,
                     const alidade_array* keypoints) {
  check_range(first, 0, std::ssize(sets_), "first");
  check_range(count, 0, ALIDADE_MAX_COUNT - first, "count");
  std::vector<DescriptorSet> given;
  read_sets(*device_, count, descriptors, keypoints, given);

  std::int64_t bytes = 0;
  for (const DescriptorSet& set : given) bytes += bytes_of(set);
  std::int32_t fitting = 0;
  for (auto room = room_for(bytes) + freed_by(first, count);
       fitting < count && bytes_of(given[fitting]) <= room; ++fitting) {
    room -= bytes_of(given[fitting]);
  }
  std::shared_ptr<Block> near;
  try {
    near = copy(std::span(given).first(fitting), false);
  } catch (const Error& failure) {
    // Others have taken the device's memory since its room was asked.
    if (failure.status() != ALIDADE_OUT_OF_MEMORY) throw;
    read_sets(*device_, count, descriptors, keypoints, given);
    fitting = 0;
  }
  const std::shared_ptr<Block> far = copy(std::span(given).subspan(fitting), true);

  const std::size_t size = std::max<std::size_t>(sets_.size(), first + count);
  blocks_.resize(size);
  sets_.resize(size);
  for (std::int32_t i = 0; i < count; ++i) {
    sets_[first + i] = given[i];
    blocks_[first + i] = given[i].rows() == 0 ? nullptr : i < fitting ? near : far;
  }
}

}  // namespace alidade::host
