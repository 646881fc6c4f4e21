#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <alidade/collection.h>

#include "host/options.hpp"
#include "host/pipelines/matching/descriptor_set.hpp"

namespace alidade::host {

/// Copies of sets: on the device while they fit its share, and else on the host.
class Collection {
 public:
  Collection(Device& device, const CheckedOptions& options);
  Collection(const Collection&) = delete;
  Collection& operator=(const Collection&) = delete;
  ~Collection();
  static OptionTable option_table();

  void put(std::int32_t first, std::int32_t count, const alidade_array* descriptors,
           const alidade_array* keypoints);

  [[nodiscard]] const Device& device() const { return *device_; }
  [[nodiscard]] std::span<const DescriptorSet> sets() const { return sets_; }
  [[nodiscard]] alidade_collection_info info() const;

 private:
  struct Block;
  /// Points the sets to their copies.
  std::shared_ptr<Block> copy(std::span<DescriptorSet> sets, bool to_host);
  [[nodiscard]] std::int64_t room_for(std::int64_t bytes);
  [[nodiscard]] std::int64_t freed_by(std::int32_t first, std::int32_t count) const;

  Device* device_;
  std::int64_t most_device_bytes_;
  std::int64_t device_bytes_ = 0, host_bytes_ = 0;
  std::vector<DescriptorSet> sets_;
  std::vector<std::shared_ptr<Block>> blocks_;  // of each set
};

}  // namespace alidade::host
