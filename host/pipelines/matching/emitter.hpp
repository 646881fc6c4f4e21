#pragma once

#include <cstdint>

#include "host/pipelines/matching/result.hpp"
#include "host/pipelines/matching/search.hpp"

namespace alidade::host {

/// Appends each batch's matches to a result, and counts them. A job has batches of only one kind.
class Emitter {
 public:
  Emitter(Device& device, MatchResult& result);

  void start();
  /// Gives at most `most` matches, and seldom waits for the device.
  void append(const Nearest& nearest, const MatchRules& rules, std::int64_t most);
  void append(const Portions& portions, const KeyLists& lists, const MatchRules& rules);
  /// Counts the first k of each query's marks.
  void count(const Marked& marked, std::int32_t k);
  /// Waits until all are written, and returns their number.
  std::int64_t finish();

  /// Whether the result has overflowed with lists, so that further ones need only be counted.
  [[nodiscard]] bool has_overflowed() const { return count_ > result_->capacity(); }

 private:
  Device* device_;
  MatchResult* result_;
  std::int64_t count_ = 0;  // a bound, once the device does the counting
  const std::int64_t* device_count_ = nullptr;
  Buffer<std::int64_t> counts_, reported_count_;
  Buffer<std::uint64_t> strip_counts_, finished_;
  std::uint64_t round_ = 0;
  std::int32_t watched_strips_ = 0;
};

}  // namespace alidade::host
