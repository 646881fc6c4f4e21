#pragma once

#include <optional>
#include <vector>

#include "host/cli/batch_size.hpp"
#include "host/cli/match_input.hpp"

namespace alidade::cli {

/// Matches the input's pairs a batch at a time, so that memory does not grow with their number.
class BatchMatcher {
 public:
  BatchMatcher(const MatchInput& input, const Context& context, const Options& collection_options,
               const TypedOptions& typed);

  /// The result lasts until the next call.
  alidade_matches_info next(const Options& options);
  [[nodiscard]] const PairSequence& pairs() const { return pairs_; }

 private:
  void take_batch();
  /// Lends the job the batch's sets, and returns the pairs by their numbers among those.
  const std::vector<std::int32_t>& lend_sets(alidade_match_job& job);

  const MatchInput* input_;
  PairSequence pairs_;
  /// On a GPU only. On the CPU it would be a second copy of all the descriptors.
  std::optional<Collection> collection_;
  Matches matches_;
  BatchSize size_;
  std::vector<std::int32_t> batch_, lent_batch_;  ///< Two sets for each pair.
  std::vector<alidade_array> lent_descriptors_, lent_keypoints_;
};

}  // namespace alidade::cli
