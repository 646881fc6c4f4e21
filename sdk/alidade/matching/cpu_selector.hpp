/// What a sweep on the CPU does with its scores, whatever the metric: it keeps each query's two
/// best, or marks those within its bound.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <alidade/matching/cpu_scorers.hpp>

namespace alidade::matching::cpu {

/// Serves one tile. Each query must be given its train rows in ascending order, which is what
/// settles ties. A word of the gate must be read before it is cleared or marked: they may be one.
class Selector {
 public:
  Selector(Form form, const Sweep& call, Goal goal, std::int32_t number)
      : tile(call.tile(number)),
        form_(form),
        gate_(call.gate),
        marks_(goal == Goal::kMark ? call.marks : nullptr),
        best_(goal == Goal::kNearest ? call.best_of(number) : nullptr) {
    const int lanes = (tile.query_count + kLanes - 1) / kLanes * kLanes;
    for (std::uint32_t* values : {first_, first_row_, limit_, limit_row_}) {
      std::fill_n(values, lanes, kNoScore);
    }
    std::fill(limit_ + tile.query_count, limit_ + lanes, 0);
    for (int query = 0; marks_ != nullptr && query < tile.query_count; ++query) {
      const Key bound = call.bounds_of(number)[query];
      limit_[query] = score_in(bound) + 1;
      limit_row_[query] = static_cast<std::uint32_t>(bound);
    }
  }

  /// The bits of the word that starts at `train` that are to be looked at.
  [[nodiscard]] std::uint32_t open(int query, std::int32_t train) const {
    return gate_ != nullptr ? gate_[tile.word(query, train)] : low_bits(tile.end - train);
  }
  /// Comes before `take` on that word.
  void clear(int query, int count, std::int32_t train) {
    if (marks_ != nullptr) std::fill_n(marks_ + tile.word(query, train), count, 0);
  }

  void take(int query, std::int32_t train, Score score) {
    if (score >= limit_[query]) return;
    const auto row = static_cast<std::uint32_t>(train);
    if (marks_ == nullptr) {
      rank(score, row, first_[query], first_row_[query], limit_[query], limit_row_[query]);
    } else if (score + 1 < limit_[query] || row <= limit_row_[query]) {
      marks_[tile.word(query, train)] |= 1U << row % kWordRows;
    }
  }

  /// A block whose lanes are the queries from `query` on, and whose rows start at `train`.
  void take_by_queries(int query, std::int32_t train, int rows, Block& scores) {
    const int count = std::min(tile.query_count - query, kLanes);
    form_.run([&]<class Tag>(Tag /*form*/) {
      for (int first = 0; first < rows; first += kWordRows) {
        Score(*word)[kLanes] = scores + first;
        for (int k = rows - first; k < kWordRows; ++k) std::fill_n(word[k], kLanes, kNoScore);
        const std::int64_t place = tile.word(query, train + first);
        if (gate_ != nullptr) close(gate_ + place, count, word);
        if (marks_ != nullptr) {
          mark(query, count, train + first, word, marks_ + place);
        } else {
          keep_best<Tag::kVector>(query, train + first, word);
        }
      }
    });
  }

  /// A block whose lanes are `count` rows from `train` on, and whose rows are all the queries.
  void take_by_trains(std::int32_t train, int count, const Block& scores) {
    form_.run([&](auto /*form*/) {
      for (int query = 0; query < tile.query_count; ++query) {
        for (int first = 0; first < count; first += kWordRows) {
          const Score* word = scores[query] + first;
          std::uint32_t bits = 0;
          for (int k = 0; k < kWordRows; ++k) bits |= std::uint32_t{word[k] < limit_[query]} << k;
          bits &= open(query, train + first);
          clear(query, 1, train + first);
          for (; bits != 0; bits &= bits - 1) {
            const int k = std::countr_zero(bits);
            take(query, train + first + k, word[k]);
          }
        }
      }
    });
  }

  void finish() const {
    for (int query = 0; best_ != nullptr && query < tile.query_count; ++query) {
      best_[query] = {key_of(first_[query], first_row_[query]),
                      key_of(limit_[query], limit_row_[query])};
    }
  }

  const Tile tile;

 private:
  using WordScores = const Score (*)[kLanes];

  static std::uint32_t low_bits(int count) { return count < kWordRows ? (1U << count) - 1 : ~0U; }

  /// Without branches, and with one step from each value to its next.
  static void rank(Score score, std::uint32_t row, Score& first, std::uint32_t& first_row,
                   Score& second, std::uint32_t& second_row) {
    const std::uint32_t swap = score < first ? first_row ^ row : 0;
    second_row = score < second ? row ^ swap : second_row;
    first_row ^= swap;
    second = std::min(second, std::max(first, score));
    first = std::min(first, score);
  }

  static void close(const std::uint32_t* gate, int count, Score (*scores)[kLanes]) {
    std::uint32_t closed[kLanes]{};
    for (int lane = 0; lane < count; ++lane) closed[lane] = ~gate[lane];
    for (int k = 0; k < kWordRows; ++k) {
      for (int lane = 0; lane < kLanes; ++lane) scores[k][lane] |= 0 - (closed[lane] >> k & 1U);
    }
  }

  void mark(int query, int count, std::uint32_t train, WordScores scores,
            std::uint32_t* marks) const {
    std::uint32_t bits[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) {
      const Score bound = limit_[query + lane] - 1;
      std::uint32_t above = 0;
      std::uint32_t below = 0;
      ALIDADE_UNROLL
      for (int k = 0; k < kWordRows; ++k) {
        above |= scores[k][lane] > bound ? 1U << k : 0;
        below |= scores[k][lane] < bound ? 1U << k : 0;
      }
      const std::uint32_t last = limit_row_[query + lane];
      const std::uint32_t early = last < train ? 0 : ~0U >> (31 - std::min(last - train, 31U));
      bits[lane] = below | (early & ~above);
    }
    std::copy_n(bits, count, marks);
  }

  /// Most words change nothing, so each vector of queries is ranked only if a score beats a limit.
  template <int kVector>
  void keep_best(int query, std::uint32_t train, WordScores scores) {
    Score lowest[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) lowest[lane] = scores[0][lane];
    for (int k = 1; k < kWordRows; ++k) {
      for (int lane = 0; lane < kLanes; ++lane) {
        lowest[lane] = scores[k][lane] < lowest[lane] ? scores[k][lane] : lowest[lane];
      }
    }
    std::uint8_t beats[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) beats[lane] = lowest[lane] < limit_[query + lane];
    int bases[kLanes / kVector];
    int count = 0;
    for (int base = 0; base < kLanes; base += kVector) {
      std::uint64_t any[2]{};
      std::memcpy(any, beats + base, kVector);
      bases[count] = base;
      count += (any[0] | any[1]) != 0;
    }
    for (int i = 0; i < count; ++i) {
      const int at = query + bases[i];
      rank_word<kVector>(&scores[0][bases[i]], train, first_ + at, first_row_ + at, limit_ + at,
                         limit_row_ + at);
    }
  }

  template <int kVector>
  static void rank_word(const Score* __restrict scores, std::uint32_t train,
                        Score* __restrict first, std::uint32_t* __restrict first_row,
                        Score* __restrict second, std::uint32_t* __restrict second_row) {
    for (int lane = 0; lane < kVector; ++lane) {
      // Rows count from the word's first here, so that they are constants.
      std::uint32_t rows[2]{first_row[lane] - train, second_row[lane] - train};
      Score best[2]{first[lane], second[lane]};
      ALIDADE_UNROLL
      for (int k = 0; k < kWordRows; ++k) {
        rank(scores[k * kLanes + lane], k, best[0], rows[0], best[1], rows[1]);
      }
      first[lane] = best[0];
      second[lane] = best[1];
      first_row[lane] = rows[0] + train;
      second_row[lane] = rows[1] + train;
    }
  }

  Form form_;
  const std::uint32_t* gate_;
  std::uint32_t* marks_;
  TwoBest* best_;
  /// Only scores below a query's limit matter: its second best, or the next after its bound.
  alignas(kLineBytes) Score first_[kStrip], limit_[kStrip];
  alignas(kLineBytes) std::uint32_t first_row_[kStrip], limit_row_[kStrip];
};

}  // namespace alidade::matching::cpu
