#include "host/pipelines/matching/emitter.hpp"

#include <algorithm>

#include "host/backend/watch.hpp"

namespace alidade::host {
namespace {

constexpr std::int32_t kMostWatchedStrips = 64;

}  // namespace

Emitter::Emitter(Device& device, MatchResult& result)
    : device_(&device),
      result_(&result),
      counts_(device.allocate<std::int64_t>(2)),
      reported_count_(device.allocate_report<std::int64_t>(1)),
      strip_counts_(device.zeros<std::uint64_t>(kMostStrips)),
      finished_(device.allocate_report<std::uint64_t>(kMostWatchedStrips)) {
  std::fill_n(finished_.data(), kMostWatchedStrips, 0);
}

void Emitter::start() {
  count_ = 0;
  device_count_ = nullptr;
  watched_strips_ = 0;
}

void Emitter::append(const Nearest& nearest, const MatchRules& rules, std::int64_t most) {
  // The true count matters only when the bound no longer shows that there is room.
  if (count_ + most > result_->capacity() && !result_->has_stopped_growing()) {
    count_ = finish();
    result_->make_room(count_, most);
  }
  const std::int32_t strips = nearest.portions.strips;
  const bool watched = device_->facts().kind == ALIDADE_CUDA && strips <= kMostWatchedStrips;
  watched_strips_ = watched ? strips : 0;
  std::int64_t* count_after = counts_.data() + ++round_ % 2;
  device_->run(EmitBest{nearest.portions, nearest.best.data(), rules, result_->output(),
                        device_count_, count_after, reported_count_.data(), strip_counts_.data(),
                        round_, watched ? finished_.data() : nullptr});
  device_count_ = count_after;
  count_ += most;
}

void Emitter::append(const Portions& portions, const KeyLists& lists, const MatchRules& rules) {
  const auto kept_starts = device_->zeros<std::int32_t>(portions.slots() + 1);
  const std::int32_t kept =
      device_->report_of(KeepListed{portions, lists, rules, kept_starts.data(), nullptr});
  result_->make_room(count_, kept);
  device_->run(
      EmitListed{portions, lists, kept_starts.data(), rules.score_kind, result_->output(), count_});
  count_ += kept;
}

void Emitter::count(const Marked& marked, std::int32_t k) {
  count_ +=
      device_->report_of(CountFirst{marked.portions.slots(), k, marked.starts.data(), nullptr});
}

std::int64_t Emitter::finish() {
  watch(*device_, std::span(finished_.data(), watched_strips_),
        [this](std::uint64_t round) { return round == round_; });
  return device_count_ != nullptr ? *reported_count_.data() : count_;
}

}  // namespace alidade::host
