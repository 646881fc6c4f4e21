// What a back end does around a matcher's sweeps: it makes their gates and bounds, and turns their
// keys and marks into matches. Pointers are as in data_operations.hpp.
#pragma once

#include <cstdint>
#include <variant>

#include <alidade/match.h>
#include <alidade/matching/tasks.hpp>

#include "host/backend/parcels.hpp"

namespace alidade::host {

using matching::Key;
using matching::kStrip;
using matching::TwoBest;

struct alignas(8) Keypoint {
  float x, y;
};

/// Where a query's match may lie: near the point (a, b), or near the line a x + b y + c = 0.
struct alignas(16) Region {
  float a, b, c;
};

enum class Guide : std::uint8_t { kNone, kWindow, kEpipolar, kHomography };

/// Some queries of one pair. In the reverse sweep of a cross-check, the task's queries are the
/// pair's train rows; the keypoints and regions keep the pair's own sense.
struct Portion : alidade_match_task {
  std::int32_t pair;
  std::int32_t first_query;  ///< In its set.
  std::int64_t first_owner;  ///< Of the pair's train rows.
  const Keypoint* query_points;
  const Keypoint* train_points;
  std::int64_t first_region;
  const std::uint8_t* mask;  ///< Of the task's first query and train row, or null.
  std::int64_t mask_query_step, mask_train_step;
};

/// The portions of one call of a matcher, cut into tiles as that call is.
struct Portions {
  matching::Tasks<Portion> list;
  std::int32_t strips, segments;

  [[nodiscard]] ALIDADE_FN std::int32_t slots() const { return strips * kStrip; }
};

/// A parcel that is on the device already.
struct PackRows {
  Parcel parcel;
  char* block;
};

struct FindRegions {
  Portions portions;
  std::int64_t count;
  Guide guide;
  const double* geometry;
  std::int64_t geometry_step;  ///< From pair to pair.
  Region* regions;
};

struct OpenGate {
  Portions portions;
  bool reversed;
  Guide guide;
  float reach;
  const Region* regions;
  std::uint32_t* gate;
};

/// Merges the segments into the first `groups`, so that no thread has many to merge.
struct MergeSegments {
  Portions portions;
  std::int32_t groups;
  TwoBest* best;
};

/// Sets each slot's bound to about the k-th of its segments' keys, so that its k nearest are within
/// it; or to `limit` if that is lower or `best` is null.
struct FindBounds {
  Portions portions;
  const TwoBest* best;
  std::int32_t k;
  Key limit;
  Key* bounds;
};

/// Notes each train row's nearest query, or -1, from a reverse sweep.
struct FindOwners {
  Portions portions;
  const TwoBest* best;
  std::int32_t* owners;
};

/// The rules of match.h.
struct MatchRules {
  std::int32_t k;
  float max_distance;
  double ratio;  ///< 0 for no test.
  alidade_score_kind score_kind;
  const std::int32_t* owners;  ///< Null for no cross-check.
};

/// Matches past the capacity are counted and not written.
struct MatchOutput {
  alidade_match* matches;
  std::int64_t capacity;
  std::int64_t* pair_ends;  ///< A report. Each portion sets its pair's.
};

constexpr std::int32_t kMostStrips = 8192;

/// Appends what the rules keep of each query's two nearest.
struct EmitBest {
  Portions portions;
  const TwoBest* best;
  MatchRules rules;
  MatchOutput output;
  const std::int64_t* count_before;  ///< Null for 0.
  std::int64_t* count_after;
  std::int64_t* reported_count;  ///< The same, as a report.
  /// kMostStrips values, first zeros, that only this operation writes, each time in a later round.
  std::uint64_t* strip_counts;
  std::uint64_t round;
  /// Null, or a report for each strip that a GPU sets to `round` when the strip's results are out.
  std::uint64_t* finished;
};

struct ListLengths {
  std::int32_t total = 0, longest = 0;

  ALIDADE_FN ListLengths operator+(const ListLengths& other) const {
    return {total + other.total, longest > other.longest ? longest : other.longest};
  }
};

/// The marked keys of each slot, one list after another.
struct KeyLists {
  std::int32_t count, longest;
  std::int32_t* starts;  ///< For each slot, and one more.
  Key* keys;
  std::int32_t* slots;  ///< Of each key.
};

/// Finds where each slot's list starts, and each segment's part of it.
struct CountMarks {
  Portions portions;
  const std::uint32_t* marks;
  std::int32_t* part_starts;  ///< Zeros, for each slot and segment and one more.
  std::int32_t* starts;
  ListLengths* report;
};

/// Writes the lists' train rows and slots.
struct ListMarks {
  Portions portions;
  const std::uint32_t* marks;
  const std::int32_t* part_starts;
  KeyLists lists;
};

/// Reports the lists' total length if each were cut off at k.
struct CountFirst {
  std::int32_t count, k;
  const std::int32_t* starts;
  std::int32_t* report;
};

struct TakeBest {
  Portions portions;
  KeyLists lists;
  TwoBest* best;
};

/// Sorts each list, and moves what the rules keep to its front. Finds where each slot's matches
/// start, and reports their total.
struct KeepListed {
  Portions portions;
  KeyLists lists;
  MatchRules rules;
  std::int32_t* kept_starts;  ///< Zeros, for each slot and one more.
  std::int32_t* report;
};

struct EmitListed {
  Portions portions;
  KeyLists lists;
  const std::int32_t* kept_starts;
  alidade_score_kind score_kind;
  MatchOutput output;
  std::int64_t count_before;
};

using MatchOperation =
    std::variant<PackRows, FindRegions, OpenGate, MergeSegments, FindBounds, FindOwners, EmitBest,
                 CountMarks, ListMarks, CountFirst, TakeBest, KeepListed, EmitListed>;

}  // namespace alidade::host
