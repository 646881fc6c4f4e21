#pragma once

#include <cstdint>
#include <vector>

#include "host/pipelines/matching/resident_sets.hpp"

namespace alidade::host {

/// Where the next batch starts among some admitted pairs.
struct BatchCursor {
  std::int32_t pair, end_pair;
  bool reversed;  ///< Whether the train rows are the queries.
  std::int32_t query = 0;
  std::int64_t first_owner = 0;
};

/// A batch has at least one query, whatever these say.
struct BatchLimits {
  std::int64_t workers;  ///< Multiprocessors or threads.
  std::int64_t queries;
  std::int64_t key_bytes;  ///< For the two nearest of each slot and segment.
  std::int32_t segments;   ///< That the sweep for those wants.
  std::int64_t bit_bytes;  ///< For bits and the masks that are uploaded; 0 if there are none.
};

/// The portions of pairs that one sweep of the matcher takes.
class MatchBatch {
 public:
  /// Takes what fits from the cursor on, and moves it. False if there is nothing left.
  bool fill(const MatchJob& job, const ResidentSets& sets, const BatchLimits& limits,
            BatchCursor& cursor);
  /// Brings the masks and the list of portions to the device, where they stay until close().
  void send(Device& device, const MatchJob& job);
  void close();

  /// Cut into enough segments to keep the device busy, and into `least` where rows allow.
  [[nodiscard]] Portions portions(std::int32_t least = 1) const;
  /// The most matches that it can give.
  [[nodiscard]] std::int64_t most_matches(std::int32_t k) const;

  [[nodiscard]] const std::vector<Portion>& list() const { return list_; }
  [[nodiscard]] bool reversed() const { return reversed_; }
  [[nodiscard]] std::int64_t queries() const { return totals_.queries; }
  [[nodiscard]] std::int64_t distances() const { return totals_.distances; }
  [[nodiscard]] std::int64_t words() const { return totals_.words; }
  [[nodiscard]] std::int64_t regions() const { return totals_.regions; }
  [[nodiscard]] bool has_masks() const { return totals_.masks > 0; }
  [[nodiscard]] std::int32_t longest_words() const { return totals_.longest_words; }

 private:
  struct Totals {
    std::int64_t queries = 0, distances = 0, words = 0, bit_bytes = 0, regions = 0;
    std::int32_t strips = 0, longest_words = 0, masks = 0;
  };

  [[nodiscard]] std::int64_t room_for(std::int64_t queries, std::int32_t trains,
                                      std::int64_t strip_bytes) const;
  [[nodiscard]] Source mask_part(const Source& mask, const Portion& portion) const;
  void send_masks(Device& device, const MatchJob& job);

  BatchLimits limits_{};
  bool reversed_ = false;
  Totals totals_;
  std::vector<Portion> list_;
  Shipment shipment_;
  Buffer<char> masks_;
  Buffer<Portion> sent_;
};

}  // namespace alidade::host
