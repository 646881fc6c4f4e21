#pragma once

#include <cstdint>
#include <vector>

#include "host/pipelines/matching/job.hpp"

namespace alidade::host {

/// Brings a job's sets to the device as its pairs come to need them. They are laid one after
/// another in one block, which starts again when it is full; so a job that fits sends each set
/// once, and any other is streamed.
class ResidentSets {
 public:
  /// `budget` is exceeded only for a pair that needs over half of it.
  void open(Device& device, const MatchJob& job, bool with_keypoints, std::int64_t budget);
  void close() { block_ = {}; }

  /// Makes ready the sets of one or more pairs from `begin`, at most up to `end`, and returns where
  /// they end. Earlier pairs' sets may go.
  std::int32_t admit(std::int32_t begin, std::int32_t end);
  /// One of the admitted sets, which kernels can use as it is.
  [[nodiscard]] const DescriptorSet& operator[](std::int32_t number) const {
    return entries_[number].filling == filling_ ? entries_[number].set : job_->set(number);
  }

 private:
  struct Entry {
    std::int64_t filling = 0;
    DescriptorSet set;
  };

  /// The bytes that have yet to be sent.
  [[nodiscard]] std::int64_t lacks(std::int32_t number) const;
  [[nodiscard]] std::int64_t lacks(SetPair pair) const;
  void start_again();
  void ship(std::int32_t number);

  Device* device_ = nullptr;
  const MatchJob* job_ = nullptr;
  bool with_keypoints_ = false;
  Buffer<char> block_;
  std::int64_t capacity_ = 0, used_ = 0;
  std::int64_t filling_ = 0;  // counts the block's new starts, so that no entry needs clearing
  std::vector<Entry> entries_;
  Shipment shipment_;
};

}  // namespace alidade::host
