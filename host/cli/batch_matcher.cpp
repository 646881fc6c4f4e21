#include "host/cli/batch_matcher.hpp"

#include <cmath>
#include <cstdlib>
#include <unordered_map>

namespace alidade::cli {
namespace {

double most_matches_of_query(const TypedOptions& typed) {
  const double k = std::strtod(typed_or(typed, "k", "0").c_str(), nullptr);
  if (k > 0) return k;
  return typed.contains("radius") ? HUGE_VAL : 1;
}

const alidade_array* or_null(const std::vector<alidade_array>& arrays) {
  return arrays.empty() ? nullptr : arrays.data();
}

}  // namespace

BatchMatcher::BatchMatcher(const MatchInput& input, const Context& context,
                           const Options& collection_options, const TypedOptions& typed)
    : input_(&input),
      pairs_(input.pairs()),
      matches_(context),
      size_(context.info().device_kind != ALIDADE_CPU, most_matches_of_query(typed)) {
  if (context.info().device_kind == ALIDADE_CPU) return;
  collection_.emplace(context, collection_options)
      .put(0, input.descriptors, or_null(input.keypoints));
}

void BatchMatcher::take_batch() {
  for (batch_.clear(); !pairs_.done() && !size_.is_full();) {
    const auto [query, train] = pairs_.take();
    batch_.insert(batch_.end(), {query, train});
    size_.add_pair(input_->descriptors[query].shape[0], input_->descriptors[train].shape[0]);
  }
}

const std::vector<std::int32_t>& BatchMatcher::lend_sets(alidade_match_job& job) {
  lent_batch_.clear();
  lent_descriptors_.clear();
  lent_keypoints_.clear();
  std::unordered_map<std::int32_t, std::int32_t> numbers;
  for (const std::int32_t set : batch_) {
    const auto [entry, is_new] = numbers.try_emplace(set, numbers.size());
    lent_batch_.push_back(entry->second);
    if (!is_new) continue;
    lent_descriptors_.push_back(input_->descriptors[set]);
    if (!input_->keypoints.empty()) lent_keypoints_.push_back(input_->keypoints[set]);
  }
  job = match_job(lent_descriptors_);
  job.keypoints = or_null(lent_keypoints_);
  return lent_batch_;
}

alidade_matches_info BatchMatcher::next(const Options& options) {
  const std::int64_t first = pairs_.taken();
  take_batch();

  alidade_match_job job = collection_ ? match_job(*collection_) : alidade_match_job{};
  const alidade_array pairs = matrix(collection_ ? batch_ : lend_sets(job), 2);
  job.pairs = &pairs;
  const std::vector<double>& matrices = input_->geometry;
  const alidade_array geometry =
      matrices.size() > 9 ? matrix(&matrices[9 * first], pairs.shape[0], 9) : matrix(matrices, 9);
  if (!matrices.empty()) job.geometry = &geometry;
  if (const std::optional<ArrayFile>& mask = input_->mask) {
    job.mask_count = 1;
    job.masks = &mask->array;
  }
  matches_.find(job, options);

  alidade_matches_info found = matches_.info();
  found.pairs = batch_.data();
  size_.start_next(found.count);
  return found;
}

}  // namespace alidade::cli
