#pragma once

#include <cstdint>
#include <vector>

#include "host/pipelines/matching/job.hpp"

namespace alidade::host {

/// The matches of a job, in memory that the device writes to directly.
///
/// It grows while the job runs, as long as that is safe. After that the job only counts, so that
/// a result too large for memory is refused with its size before any of it is taken.
class MatchResult {
 public:
  MatchResult(Device& device, alidade_device_kind place);

  /// Empties it. `most` bounds the number of matches, and `likely` is what to make room for at
  /// once.
  void open(std::int64_t pair_count, std::int64_t most, std::int64_t likely);
  /// Makes room for `more` after the `filled` matches, or else turns to counting.
  void make_room(std::int64_t filled, std::int64_t more);
  /// Drops the content and makes room for exactly so many, or throws with their number.
  void reserve_exactly(std::int64_t count);
  /// Once the device has been waited for.
  void finish(std::int64_t count, const std::vector<SetPair>& pairs);

  [[nodiscard]] std::int64_t capacity() const { return matches_.capacity(); }
  [[nodiscard]] bool has_stopped_growing() const { return stopped_; }
  [[nodiscard]] MatchOutput output() const {
    return {matches_.data(), capacity(), offsets_.data() + 1};
  }
  [[nodiscard]] alidade_matches_info info() const;

 private:
  /// Null if the device has no room.
  [[nodiscard]] Buffer<alidade_match> try_allocate(std::int64_t count);
  [[nodiscard]] bool fits(std::int64_t count, double share_of_room) const;

  Device* device_;
  alidade_device_kind place_;
  Memory memory_;
  Buffer<alidade_match> matches_;
  Buffer<std::int64_t> offsets_;
  std::vector<SetPair> pairs_;
  std::int64_t count_ = 0, most_ = 0;
  bool stopped_ = false;
};

}  // namespace alidade::host
