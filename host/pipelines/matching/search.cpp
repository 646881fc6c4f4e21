#include "host/pipelines/matching/search.hpp"

#include <cmath>

#include "host/graph/plugin_call.hpp"

namespace alidade::host {
namespace {

using matching::Score;

/// A GPU thread merges so many in the time of another launch.
constexpr std::int32_t kMostMergedSegments = 48;

/// The greatest score whose distance is within the limit, or 0 if there is none.
Score greatest_score(float limit, alidade_score_kind kind) {
  if (kind == ALIDADE_SCORE_REAL) return matching::real_score(limit);
  Score low = 0;
  for (Score high = matching::kNoScore; high - low > 1;) {
    const Score middle = low + (high - low) / 2;
    (matching::distance_of(middle, kind) <= limit ? low : high) = middle;
  }
  return low;
}

}  // namespace

Search::Search(const SearchSetting& setting, const MatchBatch& batch)
    : setting_(&setting), device_(setting.device), batch_(&batch) {
  const Guide guide = setting.options->guide;
  if (guide == Guide::kNone && !batch.has_masks()) return;
  const Portions portions = batch.portions();
  Buffer<Region> regions;
  if (guide != Guide::kNone) {
    regions = device_->allocate<Region>(batch.regions());
    device_->run(FindRegions{portions, batch.regions(), guide, setting.geometry,
                             setting.geometry_step, regions.data()});
  }
  bits_ = device_->allocate<std::uint32_t>(batch.words());
  device_->run(OpenGate{portions, batch.reversed(), guide, setting.options->guide_distance,
                        regions.data(), bits_.data()});
}

alidade_match_call Search::call_on(const Portions& portions, bool estimate) const {
  alidade_match_call call{};
  call.struct_size = sizeof call;
  call.count = portions.list.count;
  call.tasks = portions.list.all;
  call.first_task = batch_->list().data();
  call.size = setting_->size;
  call.instructions = setting_->options->instructions;
  call.strips = portions.strips;
  call.segments = portions.segments;
  call.gate = bits_.data();
  call.estimate = estimate ? 1 : 0;
  return call;
}

Nearest Search::nearest(std::int32_t least_segments, bool estimate) {
  Portions portions = batch_->portions(least_segments);
  auto best = device_->allocate<TwoBest>(std::int64_t{portions.slots()} * portions.segments);
  alidade_match_call call = call_on(portions, estimate);
  call.keys = &best.data()->first;
  call_plugin(*device_, *setting_->matcher, setting_->metric->nearest, call);
  if (least_segments == 1 && portions.segments > kMostMergedSegments) {
    const auto groups = static_cast<std::int32_t>(std::sqrt(portions.segments));
    device_->run(MergeSegments{portions, groups, best.data()});
    portions.segments = groups;
  }
  return {portions, std::move(best)};
}

Marked Search::mark(std::int32_t k, float max_distance, bool estimate) {
  const Portions portions = batch_->portions();
  const std::int64_t slots = portions.slots();
  const auto bounds = device_->allocate<Key>(slots);
  const Key limit =
      matching::last_key_of(greatest_score(max_distance, setting_->metric->score_kind));
  // No segment is shorter than a word, and each gives two keys. For a few queries, those of their
  // strip's empty slots can take more room than listing every row.
  const std::int64_t words = batch_->longest_words();
  const std::int64_t key_bytes =
      slots * std::min<std::int64_t>(segments_for(k), words) * std::int64_t{sizeof(TwoBest)};
  if (k <= 2 || (k <= 2 * words && key_bytes < batch_->distances() * kListedKeyBytes)) {
    const Nearest found = nearest(segments_for(k), estimate);
    device_->run(FindBounds{found.portions, found.best.data(), k, limit, bounds.data()});
  } else {
    device_->run(FindBounds{portions, nullptr, k, limit, bounds.data()});
  }

  alidade_match_call call = call_on(portions, estimate);
  if (bits_.data() == nullptr) bits_ = device_->allocate<std::uint32_t>(batch_->words());
  call.bounds = bounds.data();
  call.marks = bits_.data();
  call_plugin(*device_, *setting_->matcher, setting_->metric->mark, call);

  Marked marked{portions,
                bits_.data(),
                device_->zeros<std::int32_t>(slots * portions.segments + 1),
                device_->allocate<std::int32_t>(slots + 1),
                {}};
  marked.lengths = device_->report_of(
      CountMarks{portions, marked.marks, marked.part_starts.data(), marked.starts.data(), nullptr});
  return marked;
}

Listed Search::list(const Marked& marked) {
  const std::int32_t count = marked.lengths.total;
  Listed listed{{}, device_->allocate<Key>(count), device_->allocate<std::int32_t>(count)};
  listed.lists = {count, marked.lengths.longest, marked.starts.data(), listed.keys.data(),
                  listed.slots.data()};
  if (count == 0) return listed;
  device_->run(ListMarks{marked.portions, marked.marks, marked.part_starts.data(), listed.lists});
  alidade_match_call call = call_on(marked.portions, false);
  call.gate = nullptr;
  call.key_count = count;
  call.keys = listed.keys.data();
  call.key_slots = listed.slots.data();
  call_plugin(*device_, *setting_->matcher, setting_->metric->score, call);
  return listed;
}

}  // namespace alidade::host
