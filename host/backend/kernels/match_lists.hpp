// From marks to lists of keys, and from those to matches.
#pragma once

#include <cstdint>

#include "host/backend/kernels/match_best.hpp"

namespace alidade::host::kernels {

ALIDADE_FN std::int64_t part_of(const Portions& portions, const Query& query) {
  return std::int64_t{query.slot()} * portions.segments + query.segment;
}

ALIDADE_FN void visit(const CountMarks& job, const Query& query) {
  std::int32_t count = 0;
  for (std::int32_t first = query.tile.begin; first < query.tile.end;
       first += matching::kWordRows) {
    count += static_cast<std::int32_t>(matching::count_ones(job.marks[query.word(first)]));
  }
  job.part_starts[part_of(job.portions, query)] = count;
}

struct GatherStarts {
  CountMarks job;

  ALIDADE_FN ListLengths operator()(std::int64_t slot) const {
    const std::int32_t* start = job.part_starts + slot * job.portions.segments;
    job.starts[slot] = *start;
    const std::int32_t length =
        slot < job.portions.slots() ? start[job.portions.segments] - *start : 0;
    return {length, length};
  }
};

ALIDADE_FN void visit(const ListMarks& job, const Query& query) {
  const std::int32_t* part = job.part_starts + part_of(job.portions, query);
  std::int32_t place = part[0];
  const std::int32_t end = part[1];
  for (std::int32_t first = query.tile.begin; place < end; first += matching::kWordRows) {
    for (std::uint32_t bits = job.marks[query.word(first)]; bits != 0; bits &= bits - 1, ++place) {
      job.lists.keys[place] = first + matching::count_ones(~bits & (bits - 1));
      job.lists.slots[place] = query.slot();
    }
  }
}

ALIDADE_FN std::int32_t element(const CountFirst& job, std::int64_t slot) {
  const std::int32_t length = job.starts[slot + 1] - job.starts[slot];
  return length < job.k ? length : job.k;
}

ALIDADE_FN void visit(const TakeBest& job, const Query& query) {
  const std::int32_t* start = job.lists.starts + query.slot();
  TwoBest best;
  for (std::int32_t i = start[0]; i < start[1]; ++i) best.take(job.lists.keys[i]);
  job.best[query.slot()] = best;
}

/// Of a sorted list.
ALIDADE_FN void visit(const KeepListed& job, const Query& query) {
  const std::int32_t* start = job.lists.starts + query.slot();
  Key* keys = job.lists.keys + start[0];
  const std::int32_t length = start[1] - start[0] < job.rules.k ? start[1] - start[0] : job.rules.k;
  std::int32_t kept = 0;
  if (job.rules.owners == nullptr) {
    kept = length;
    while (kept > 0 && !passes(job.rules, query, keys[kept - 1])) --kept;
  } else {
    for (std::int32_t i = 0; i < length; ++i) {
      if (passes(job.rules, query, keys[i])) keys[kept++] = keys[i];
    }
  }
  job.kept_starts[query.slot()] = kept;
}

struct ReportKept {
  KeepListed job;

  ALIDADE_FN void operator()(std::int64_t /*once*/) const {
    *job.report = job.kept_starts[job.portions.slots()];
  }
};

/// Where key number i goes in the result; negative for nowhere.
ALIDADE_FN std::int64_t place_of(const EmitListed& job, std::int64_t i) {
  const std::int32_t slot = job.lists.slots[i];
  const std::int64_t place = job.kept_starts[slot] + (i - job.lists.starts[slot]);
  const bool kept = place < job.kept_starts[slot + 1];
  return kept && job.count_before + place < job.output.capacity ? job.count_before + place : -1;
}

ALIDADE_FN alidade_match listed_match(const EmitListed& job, std::int64_t i) {
  const std::int32_t slot = job.lists.slots[i];
  const Portion& portion = job.portions.list.of_strip(slot / kStrip);
  return match_of(portion.first_query + (slot - portion.first_strip * kStrip), job.lists.keys[i],
                  job.score_kind);
}

struct NotePortionEnd {
  EmitListed job;

  ALIDADE_FN void operator()(std::int64_t number) const {
    const Portion& portion = job.portions.list[static_cast<std::int32_t>(number)];
    job.output.pair_ends[portion.pair] =
        job.count_before + job.kept_starts[portion.first_strip * kStrip + portion.query_count];
  }
};

}  // namespace alidade::host::kernels
