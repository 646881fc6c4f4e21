/// Scores and keys, as plugin/matcher.h defines them.
#pragma once

#include <cstdint>
#include <cstring>

#include <alidade/plugin/matcher.h>
#include <alidade/portable.hpp>

namespace alidade::matching {

using Score = std::uint32_t;
using Key = alidade_match_key;

constexpr Score kNoScore = ALIDADE_NO_SCORE;
constexpr Key kNoKey = ~Key{0};

ALIDADE_FN Key key_of(Score score, std::uint32_t train) { return Key{score} << 32 | train; }
ALIDADE_FN Score score_in(Key key) { return static_cast<Score>(key >> 32); }
ALIDADE_FN std::int32_t train_in(Key key) { return static_cast<std::int32_t>(key); }
ALIDADE_FN bool is_match(Key key) { return score_in(key) != kNoScore; }
/// The greatest key with that score.
ALIDADE_FN Key last_key_of(Score score) { return key_of(score, INT32_MAX); }

ALIDADE_FN std::uint32_t count_ones(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

ALIDADE_FN Score real_score(float distance) {
  distance += 0.0F;  // makes -0 into 0
  std::int32_t bits = 0;
  memcpy(&bits, &distance, sizeof bits);
  return distance == distance ? static_cast<Score>(bits ^ (bits >> 31 | INT32_MIN)) : kNoScore;
}

ALIDADE_FN float real_distance(Score score) {
  const Score bits = score >> 31 != 0 ? score ^ 1U << 31 : ~score;
  float distance = 0;
  memcpy(&distance, &bits, sizeof bits);
  return distance;
}

ALIDADE_FN float distance_of(Score score, alidade_score_kind kind) {
  if (kind == ALIDADE_SCORE_REAL) return real_distance(score);
  if (kind == ALIDADE_SCORE_INTEGER) return static_cast<float>(score);
  constexpr Score kExactInFloat = 1 << 24;
  return score <= kExactInFloat ? sqrtf(static_cast<float>(score))
                                : static_cast<float>(sqrt(static_cast<double>(score)));
}

/// The two lowest keys, as `nearest` stores them.
struct alignas(16) TwoBest {
  Key first = kNoKey, second = kNoKey;

  ALIDADE_FN void take(Key key) {
    const Key loser = key < first ? first : key;
    first = key < first ? key : first;
    second = loser < second ? loser : second;
  }
  ALIDADE_FN void take(const TwoBest& other) {
    take(other.first);
    second = other.second < second ? other.second : second;
  }
};

}  // namespace alidade::matching
