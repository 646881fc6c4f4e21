// Numbers the distinct keys of a cloud's points in order, without sorting the points.
//
// A level has a bit for each rank so far and each value of the key's next few digits. The set bits
// before a point's own are its new rank. Dense keys take one level, and any others a few more, in
// memory that follows the number of points and not the keys' range.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <alidade/matching/keys.hpp>

#include "atomics.hpp"
#include "exact.hpp"
#include "team.hpp"

namespace alidade::filters {

using clouds::Triple;
using matching::count_ones;

/// The parts of a key, the last of which is the most significant.
using Parts = Triple<std::uint64_t>;

/// Of a point that is left out.
constexpr std::uint32_t kNoBit = UINT32_MAX;

/// Side by side, so that a rank takes one load.
struct alignas(8) BitWord {
  std::uint32_t bits;
  std::int32_t before;  ///< The set bits of all earlier words.

  [[nodiscard]] ALIDADE_FN std::int32_t rank_of(std::uint32_t bit) const {
    return before + static_cast<std::int32_t>(count_ones(bits & ~(~0U << bit % 32)));
  }
};

/// Ranks are looked up when they are needed, which spares a pass.
struct Ranks {
  const std::uint32_t* bits = nullptr;  ///< Of each point. Null if all have the rank 0.
  const BitWord* words = nullptr;
  std::int32_t word_count = 0;
  std::int32_t count = 1;

  /// No bit has the rank -1.
  [[nodiscard]] ALIDADE_FN BitWord word_of(std::uint32_t bit) const {
    return bit != kNoBit ? words[bit / 32] : BitWord{0, -1};
  }
  [[nodiscard]] ALIDADE_FN std::int32_t of_bit(std::uint32_t bit) const {
    return word_of(bit).rank_of(bit);
  }
  [[nodiscard]] ALIDADE_FN std::int32_t of_point(std::int64_t point) const {
    return of_bit(bits[point]);
  }
};

/// The bits and ranks of a run of words.
struct Share {
  std::uint32_t first_bit, bits;
  std::int32_t first_rank, ranks;

  ALIDADE_FN Share(const Ranks& all, std::int32_t begin, std::int32_t end) {
    const auto bit_at = [](std::uint32_t word) { return word <= kNoBit / 32 ? 32 * word : kNoBit; };
    const auto rank_at = [&](std::int32_t word) {
      return word == 0 ? 0 : word == all.word_count ? all.count : all.words[word].before;
    };
    first_bit = bit_at(begin);
    bits = bit_at(end) - first_bit;
    first_rank = rank_at(begin);
    ranks = rank_at(end) - first_rank;
  }
  [[nodiscard]] ALIDADE_FN bool has(std::uint32_t bit) const { return bit - first_bit < bits; }
};

/// The leading digits of keys, as a number in mixed radix.
struct Level {
  Parts rest;  ///< The greatest that the parts can be without those digits.
  int shifts[3]{};
  std::uint32_t masks[3]{};
  std::uint32_t radices[3]{1, 1, 1};

  /// Takes as many digits as have `room` values.
  ALIDADE_FN Level(const Parts& greatest, std::uint32_t room) : rest(greatest) {
    ALIDADE_UNROLL
    for (int k = 2; k >= 0; --k) {
      if (room < 2 || rest[k] == 0) continue;
      shifts[k] = std::max(bit_length(rest[k]) - bit_length(room), 0);
      if (rest[k] >> shifts[k] >= room) ++shifts[k];
      const auto most = static_cast<std::uint32_t>(rest[k] >> shifts[k]);
      masks[k] = UINT32_MAX >> (32 - bit_length(most));
      radices[k] = most + 1;
      room /= radices[k];
      rest[k] = (std::uint64_t{1} << shifts[k]) - 1;
    }
  }

  [[nodiscard]] ALIDADE_FN std::uint32_t bit_of(std::uint32_t rank, const Parts& parts) const {
    ALIDADE_UNROLL
    for (int k = 2; k >= 0; --k)
      rank = rank * radices[k] + (static_cast<std::uint32_t>(parts[k] >> shifts[k]) & masks[k]);
    return rank;
  }
};

class Ranker {
 public:
  Ranker() = default;
  template <class Kernels>
  Ranker(const Kernels& kernels, std::int32_t points)
      : points_(points),
        capacity_(capacity_for(points, std::is_same_v<Kernels, kernel::Cpu>)),
        bits_(kernel::scratch<std::uint32_t>(kernels.host(), points)),
        words_(kernel::scratch<BitWord>(kernels.host(), 2 * words_for(capacity_))) {}

  /// Clears what a small cloud's first level needs. The team must then meet, as it will anyway to
  /// find the range of the keys.
  template <class Team>
  ALIDADE_FN void prepare(Team& team) const {
    clear(team, words_, 0, prepared_words());
  }

  /// Ranks by the earlier ranks, and then by keys whose parts are at most `greatest`. The team must
  /// meet before it looks one up.
  ///
  /// `keys.fetch(point)` reads what `keys.split(fetched, parts)` makes a key of. That is false for
  /// a point that is left out.
  template <class Team, class Keys>
  ALIDADE_FN Ranks rank(Team& team, const Keys& keys, Parts greatest, Ranks ranks) const {
    for (std::int32_t cleared = prepared_words();; cleared = 0) {
      const Level& level = team.once([&] { return Level(greatest, capacity_ / ranks.count); });
      ranks = descend(team, keys, level, ranks, cleared);
      greatest = level.rest;
      if (ranks.count == 0 || (greatest[0] | greatest[1] | greatest[2]) == 0) return ranks;
    }
  }

 private:
  /// An H100 has about so many under way before the first have set their bits.
  static constexpr std::int32_t kFirstPoints = 1 << 18;

  /// Two levels are then as large as a point with a colour. On a GPU, one more level costs a small
  /// cloud more than a few megabytes of bits do.
  static std::uint32_t capacity_for(std::int64_t points, bool on_cpu) {
    const std::int64_t least = on_cpu ? 0 : std::min<std::int64_t>(512 * points, 1 << 25);
    return std::clamp<std::int64_t>(std::max(32 * points, least), 1 << 16, kNoBit);
  }
  ALIDADE_FN static std::int32_t words_for(std::uint32_t bits) {
    return static_cast<std::int32_t>(bits / 32 + 1);
  }

  [[nodiscard]] ALIDADE_FN std::int32_t prepared_words() const {
    return std::min(words_for(capacity_), 1 << 18);
  }

  template <class Team>
  ALIDADE_FN static void clear(Team& team, BitWord* words, std::int32_t begin, std::int32_t end) {
    team.for_each(end - begin, [=](std::int64_t i) { words[begin + i] = {}; });
  }

  template <class Team, class Keys>
  ALIDADE_FN Ranks descend(Team& team, const Keys& keys, const Level& level, const Ranks& earlier,
                           std::int32_t cleared) const {
    BitWord* words = earlier.words == words_ ? words_ + words_for(capacity_) : words_;
    const std::int32_t word_count =
        words_for(earlier.count * level.radices[0] * level.radices[1] * level.radices[2]);
    if (word_count > cleared) {
      clear(team, words, cleared, word_count);
      team.meet();
    }

    struct Fetched {
      decltype(keys.fetch(0)) key;
      std::uint32_t bit;
    };
    team.update_each(
        points_,
        [=](std::int64_t point) {
          return Fetched{keys.fetch(point), earlier.bits != nullptr ? earlier.bits[point] : 0};
        },
        [=, bits = bits_](std::int64_t point, const Fetched& fetched) {
          const std::int32_t rank = earlier.bits != nullptr ? earlier.of_bit(fetched.bit) : 0;
          Parts parts{};
          const bool ranked = rank >= 0 && keys.split(fetched.key, parts);
          bits[point] = ranked ? level.bit_of(rank, parts) : kNoBit;
        },
        [=, bits = bits_](std::int64_t point) {
          const std::uint32_t bit = bits[point];
          if (bit != kNoBit) set_bit(&words[bit / 32].bits, 1U << bit % 32, point >= kFirstPoints);
        });
    team.meet();

    const std::int32_t count = team.exclusive_sum(
        word_count,
        [=](std::int64_t i) { return static_cast<std::int32_t>(count_ones(words[i].bits)); },
        [=](std::int64_t i, std::int32_t before) { words[i].before = before; });
    return {bits_, words, word_count, count};
  }

  std::int32_t points_ = 0;
  std::uint32_t capacity_ = 0;  // of a level, in bits
  std::uint32_t* bits_ = nullptr;
  BitWord* words_ = nullptr;  // two levels, which take turns
};

}  // namespace alidade::filters
