#pragma once

#include <cstdint>
#include <optional>

#include "host/loader/registry.hpp"
#include "host/pipelines/matching/emitter.hpp"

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
  Emitter emitter_;

  std::int64_t most_queries_ = 0;  // of a batch
  Buffer<std::int32_t> owners_;
};

}  // namespace alidade::host
