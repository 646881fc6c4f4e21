#pragma once

#include <cstdint>
#include <optional>

#include "host/loader/component.hpp"
#include "host/pipelines/matching/batch.hpp"

namespace alidade::host {

/// A key, its slot, and the room to sort it.
constexpr std::int64_t kListedKeyBytes = 28;

/// What stays the same for all the batches of a job.
struct SearchSetting {
  Device* device;
  const MatchOptions* options;
  const Matcher* matcher;
  const alidade_metric* metric;
  std::int32_t size;
  bool estimates;
  const double* geometry;
  std::int64_t geometry_step;
};

/// The two nearest of each slot, in each of the portions' segments.
struct Nearest {
  Portions portions;
  Buffer<TwoBest> best;
};

/// Bits for the train rows that may be among each query's nearest, and their number.
struct Marked {
  Portions portions;
  const std::uint32_t* marks;
  Buffer<std::int32_t> part_starts, starts;
  ListLengths lengths;
};

struct Listed {
  KeyLists lists;
  Buffer<Key> keys;
  Buffer<std::int32_t> slots;
};

/// The matcher's calls on one batch that has been sent, behind its masks and guide.
class Search {
 public:
  Search(const SearchSetting& setting, const MatchBatch& batch);

  /// The segments whose two nearest give a close bound on the k nearest.
  static std::int32_t segments_for(std::int32_t k) { return k <= 2 ? 1 : k; }

  Nearest nearest(std::int32_t least_segments, bool estimate);
  /// Marks at least the k nearest within the distance. The gate is used up.
  Marked mark(std::int32_t k, float max_distance, bool estimate);
  /// The marked keys, with their exact scores.
  Listed list(const Marked& marked);

 private:
  [[nodiscard]] alidade_match_call call_on(const Portions& portions, bool estimate) const;

  const SearchSetting* setting_;
  Device* device_;
  const MatchBatch* batch_;
  Buffer<std::uint32_t> bits_;
};

}  // namespace alidade::host
