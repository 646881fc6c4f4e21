#pragma once

#include <cstdint>
#include <optional>

#include "host/loader/registry.hpp"
#include "host/pipelines/matching/result.hpp"
#include "host/pipelines/matching/search.hpp"

namespace alidade::host {

/// A result, with all that one job after another needs to fill it without allocating.
class Matching {
 public:
  Matching(Device& device, Registry& registry, alidade_device_kind place);

  void run(const alidade_match_job& job, const Collection* collection, const OptionValues& options);
  [[nodiscard]] alidade_matches_info info() const { return result_.info(); }

 private:
  void choose_metric();
  void open_result();
  /// Returns the number of matches, which may be more than the result holds.
  std::int64_t sweep_all();
  void sweep(BatchCursor cursor);
  [[nodiscard]] BatchLimits limits_for(bool reversed) const;
  [[nodiscard]] bool accepts(const Marked& marked);

  /// These return false if the batch has to be taken again.
  bool take_two_nearest(Search& search);
  bool take_lists(Search& search);
  void emit(const Nearest& nearest);

  [[nodiscard]] MatchRules rules() const;

  Device* device_;
  Registry* registry_;
  OptionValues given_options_;
  MatchOptions options_;
  MatchJob job_;
  SearchSetting setting_{};
  ResidentSets sets_;
  MatchBatch batch_;
  MatchResult result_;

  std::int64_t most_queries_ = 0;  // of a batch
  Buffer<std::int32_t> owners_;
  /// At most so many matches are queued. The device has their number, if it has counted any.
  std::int64_t count_ = 0;
  const std::int64_t* device_count_ = nullptr;
  Buffer<std::int64_t> counts_, reported_count_;
  Buffer<std::uint64_t> strip_counts_;
  std::uint64_t round_ = 0;
};

}  // namespace alidade::host
