// What follows from the two nearest keys of each query in each segment.
#pragma once

#include <cstdint>

#include "host/backend/kernels/match_queries.hpp"

namespace alidade::host::kernels {

/// Calls `take` with the two best of `count` segments, `step` apart. A GPU would wait for each load
/// in turn, so several are begun at once.
template <class Take>
ALIDADE_FN void for_each_part(const TwoBest* best, std::int64_t count, std::int64_t step,
                              const Take& take) {
#ifdef __CUDA_ARCH__
  constexpr int kAtOnce = 12;
#else
  constexpr int kAtOnce = 1;
#endif
  take(*best);
  for (std::int64_t first = 1; first < count; first += kAtOnce) {
    TwoBest parts[kAtOnce];
    ALIDADE_UNROLL
    for (int k = 0; k < kAtOnce; ++k) {
      if (first + k < count) parts[k] = best[(first + k) * step];
    }
    ALIDADE_UNROLL
    for (const TwoBest& part : parts) take(part);
  }
}

ALIDADE_FN TwoBest best_of_all(const Portions& portions, const TwoBest* best, std::int32_t slot) {
  TwoBest merged;
  for_each_part(best + slot, portions.segments, portions.slots(),
                [&](TwoBest part) { merged.take(part); });
  return merged;
}

ALIDADE_FN void visit(const MergeSegments& job, const Query& query) {
  const std::int64_t slots = job.portions.slots();
  TwoBest* first = job.best + query.segment * slots + query.slot();
  TwoBest merged;
  for_each_part(first, (job.portions.segments - 1 - query.segment) / job.groups + 1,
                job.groups * slots, [&](TwoBest part) { merged.take(part); });
  *first = merged;
}

ALIDADE_FN void visit(const FindOwners& job, const Query& query) {
  const Key nearest = best_of_all(job.portions, job.best, query.slot()).first;
  job.owners[query.portion->first_owner + query.in_set()] =
      matching::is_match(nearest) ? matching::train_in(nearest) : -1;
}

/// Bisects on the keys' values. Each end snaps to a key, so it takes about log2(segments) passes.
ALIDADE_FN Key kth_key(const FindBounds& job, std::int32_t slot) {
  // A bound with a few keys to spare costs less than the passes that would tighten it.
  const std::int32_t enough = job.k + job.k / 16;
  Key low = 0;
  Key high = job.limit;
  for (Key middle = high; low < high; middle = low + (high - low) / 2) {
    std::int32_t within = 0;
    Key least = matching::kNoKey;
    Key below = 0;
    Key above = matching::kNoKey;
    const auto tally = [&](Key key) {
      within += key <= middle ? 1 : 0;
      below = key <= middle && key > below ? key : below;
      above = key > middle && key < above ? key : above;
    };
    for_each_part(job.best + slot, job.portions.segments, job.portions.slots(), [&](TwoBest part) {
      tally(part.first);
      tally(part.second);
      least = part.first < least ? part.first : least;
    });
    if (within < job.k) {
      low = above;
    } else if (within <= enough) {
      return below;
    } else {
      high = below;
      low = least > low ? least : low;
    }
  }
  return high;
}

ALIDADE_FN void visit(const FindBounds& job, const Query& query) {
  const std::int32_t slot = query.slot();
  if (job.best == nullptr) {
    job.bounds[slot] = job.limit;
  } else if (job.k == 2) {
    const Key second = best_of_all(job.portions, job.best, slot).second;
    job.bounds[slot] = second < job.limit ? second : job.limit;
  } else {
    job.bounds[slot] = kth_key(job, slot);
  }
}

ALIDADE_FN alidade_match match_of(std::int32_t query, Key key, alidade_score_kind kind) {
  return {query, matching::train_in(key), matching::distance_of(matching::score_in(key), kind)};
}

/// The rules that need no other key.
ALIDADE_FN bool passes(const MatchRules& rules, const Query& query, Key key) {
  if (!matching::is_match(key)) return false;
  const alidade_match match = match_of(query.in_set(), key, rules.score_kind);
  return match.distance <= rules.max_distance &&
         (rules.owners == nullptr ||
          rules.owners[query.portion->first_owner + match.train] == match.query);
}

/// Calls `keep(match)` for what a query keeps of its two nearest, in order.
template <class Keep>
ALIDADE_FN void select(const EmitBest& job, const Query& query, const Keep& keep) {
  const MatchRules& rules = job.rules;
  const TwoBest best = best_of_all(job.portions, job.best, query.slot());
  const alidade_match first = match_of(query.in_set(), best.first, rules.score_kind);
  const alidade_match second = match_of(query.in_set(), best.second, rules.score_kind);
  const bool stands_out = rules.ratio == 0 || (matching::is_match(best.second) &&
                                               first.distance < rules.ratio * second.distance);
  if (stands_out && passes(rules, query, best.first)) keep(first);
  if (rules.ratio == 0 && rules.k > 1 && passes(rules, query, best.second)) keep(second);
}

/// Once the number of matches up to the end of a query's strip is known.
ALIDADE_FN void note_end(const EmitBest& job, const Query& query, std::int64_t end) {
  const Portion& portion = *query.portion;
  if (query.strip - portion.first_strip == (portion.query_count - 1) / kStrip) {
    job.output.pair_ends[portion.pair] = end;
  }
  if (query.strip == job.portions.strips - 1) *job.count_after = *job.reported_count = end;
}

}  // namespace alidade::host::kernels
