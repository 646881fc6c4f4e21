/// A matcher: a symmetric distance between descriptors. It sweeps over all pairs of rows without
/// storing their distances, and the host builds every way of selecting matches from that.
#ifndef ALIDADE_PLUGIN_MATCHER_H
#define ALIDADE_PLUGIN_MATCHER_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/plugin/entry.h>
#include <alidade/plugin/host.h>

/// A score is a uint32_t that ranks as the distance does.
typedef uint32_t alidade_score_kind;
enum {
  ALIDADE_SCORE_INTEGER = 0,  ///< The distance itself.
  ALIDADE_SCORE_SQUARED = 1,  ///< Its square.
  ALIDADE_SCORE_REAL = 2      ///< A float's bits: all flipped if it is negative, else the sign.
};
/// The score of two rows that have no distance. They never match.
#define ALIDADE_NO_SCORE UINT32_MAX

/// `score << 32 | train row`. One with ALIDADE_NO_SCORE stands for no match.
typedef uint64_t alidade_match_key;

/// The best instructions that a call may use. All give the same results.
typedef uint32_t alidade_instructions;
enum {
  ALIDADE_BEST_INSTRUCTIONS = 0,
  ALIDADE_PLAIN_INSTRUCTIONS = 1,
  ALIDADE_AVX2 = 2,
  ALIDADE_AVX512 = 3,
  ALIDADE_TENSOR_8_BIT = 4,
  ALIDADE_TENSOR_1_BIT = 5
};

/// Each query of a call has a slot. A strip is this many slots, all of one task.
enum { ALIDADE_STRIP = 256 };

/// Queries against train rows, at least one of each. Rows start at multiples of 16 bytes and are
/// filled with zeros up to the next.
///
/// Its bits take W = (train_count + 31) / 32 words for each slot. That of query q and train row t
/// is bit t % 32 of word first_word + (q / 256 * W + t / 32) * 256 + q % 256. Those past the last
/// train row are 0.
typedef struct alidade_match_task {
  uint32_t struct_size;
  int32_t first_strip;  ///< Query q has the slot 256 * first_strip + q.
  int32_t query_count;
  int32_t train_count;
  const void* queries;
  const void* trains;
  int64_t query_pitch;  ///< In bytes.
  int64_t train_pitch;
  int64_t first_word;
} alidade_match_task;

/// All arrays are on the host's device. Only the slots that have a query hold values.
typedef struct alidade_match_call {
  uint32_t struct_size;
  int32_t count;                         ///< Of tasks: at least 1.
  const alidade_match_task* tasks;       ///< In order of strip. NULL if there is only one.
  const alidade_match_task* first_task;  ///< A copy on the host, which spares one task an upload.
  int32_t size;                          ///< The elements of a row.
  alidade_instructions instructions;
  int32_t strips;
  /// Segment s of a task has the words from s * P to below (s + 1) * P, with P = W / segments
  /// rounded up. There are enough to fill the device with one piece of work for each strip in each.
  int32_t segments;
  const uint32_t* gate;  ///< Bits that are 0 for the pairs of rows to leave out; or NULL.
  /// Lets `nearest` give keys that are at least the true ones, and `mark` set more bits than it has
  /// to. The host then settles the doubt with `score`.
  uint32_t estimate;
  int32_t key_count;
  /// Out of `nearest`: the two lowest keys of each segment and slot, in order, at
  /// 2 * (segment * 256 * strips + slot). In and out of `score`: `key_count` keys whose train rows
  /// are given, and whose scores it fills in.
  alidade_match_key* keys;
  const int32_t* key_slots;  ///< For `score`: the slot of each key.
  /// For `mark`: each slot's greatest key, whose score is never ALIDADE_NO_SCORE.
  const alidade_match_key* bounds;
  /// Out of `mark`: 1 where the gate is open and the key within the bound. It may be the gate.
  uint32_t* marks;
} alidade_match_call;

/// Must not throw. [any thread: separate contexts may call at once]
typedef alidade_status (*alidade_match_fn)(const alidade_host* host,
                                           const alidade_match_call* call);

/// The distance for rows of one type.
typedef struct alidade_metric {
  uint32_t struct_size;
  alidade_element_type type;
  alidade_score_kind score_kind;
  alidade_match_fn nearest;
  alidade_match_fn mark;
  alidade_match_fn score;
  /// Whether calls on such rows are faster with `estimate` set. NULL is never.
  int32_t (*estimates)(const alidade_host* host, int32_t size, alidade_instructions instructions);
} alidade_metric;

typedef struct alidade_matcher {
  alidade_component component;  ///< Of the kind ALIDADE_MATCHER.
  uint32_t devices;             ///< Bit `1 << kind` for each device kind that it runs on.
  int32_t metric_count;
  const alidade_metric* metrics;  ///< One for each type that it takes.
} alidade_matcher;

#endif
