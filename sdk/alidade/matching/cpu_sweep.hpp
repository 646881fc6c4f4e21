/// A metric's sweeps on the host's threads. A thread takes a tile, and needs only its stack.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include <alidade/kernel/cpu.hpp>
#include <alidade/matching/cpu_selector.hpp>

namespace alidade::matching::cpu {

/// Goes through a tile in stretches of train rows that stay in the second cache, and chooses for
/// each stretch and block of queries how to score them.
template <class Metric>
class TileWalk {
 public:
  TileWalk(Form form, const Sweep& call, Goal goal, std::int32_t number)
      : selector_(form, call, goal, number), form_(form), gate_(call.gate), size_(call.size) {}

  void run() {
    const std::int64_t fit = kStretchBytes / (size_ * sizeof(typename Metric::Element));
    const std::int64_t stretch = std::clamp<std::int64_t>(fit / kLanes * kLanes, kLanes, kStretch);
    for (begin_ = tile().begin; begin_ < tile().end; begin_ += rows_) {
      rows_ = static_cast<int>(std::min<std::int64_t>(tile().end - begin_, stretch));
      trains_summarised_ = false;
      for (int query = 0; query < tile().query_count; query += kLanes) {
        const int count = std::min(tile().query_count - query, kLanes);
        if constexpr (Fold<Metric>) {
          if (!sparse(query, count)) {
            by_blocks(query, count);
            continue;
          }
        }
        by_pairs(query, count);
      }
    }
    flush();
    selector_.finish();
  }

 private:
  static constexpr int kStretch = 1024;
  static constexpr std::int64_t kStretchBytes = 512 << 10;
  /// A pair on its own costs about as much as so many in a block.
  static constexpr int kPairCost = 24;
  /// Up to so many queries, it pays to transpose the train rows instead.
  static constexpr int kFewQueries = 24;

  [[nodiscard]] const Tile& tile() const { return selector_.tile; }
  static Rows from(Rows rows, std::int32_t first) { return {rows.at(first), rows.pitch}; }

  [[nodiscard]] bool sparse(int query, int count) const {
    if (gate_ == nullptr) return false;
    int open = 0;
    const int most = rows_ * count / kPairCost;
    form_.run([&](auto /*form*/) {
      int sum = 0;
      for (int first = 0; first < rows_ && sum <= most; first += kWordRows) {
        const std::uint32_t* words = gate_ + tile().word(query, begin_ + first);
        for (int lane = 0; lane < count; ++lane) sum += std::popcount(words[lane]);
      }
      open = sum;
    });
    return open <= most;
  }

  void by_blocks(int query, int count) {
    flush();
    if (!std::exchange(queries_summarised_, true)) {
      summarise_rows<Metric>(form_, tile().queries, tile().query_count, size_, of_queries_);
    }
    if (!std::exchange(trains_summarised_, true)) {
      summarise_rows<Metric>(form_, from(tile().trains, begin_), rows_, size_, of_trains_);
    }
    BlockScorer<Metric> scorer(form_, size_);
    alignas(kLineBytes) Block scores;
    const bool few = tile().query_count <= kFewQueries && rows_ > 2 * count;
    if (!few) scorer.hold(from(tile().queries, query), count, of_queries_ + query);
    for (int first = 0; first < rows_; first += kLanes) {
      const Rows trains = from(tile().trains, begin_ + first);
      const int rows = std::min(rows_ - first, kLanes);
      if (few) {
        scorer.hold(trains, rows, of_trains_ + first);
        scorer.template score<Side::kTrains>(tile().queries, count, of_queries_, scores);
        selector_.take_by_trains(begin_ + first, rows, scores);
      } else {
        scorer.template score<Side::kQueries>(trains, rows, of_trains_ + first, scores);
        selector_.take_by_queries(query, begin_ + first, rows, scores);
      }
    }
  }

  void by_pairs(int query, int count) {
    for (int first = 0; first < rows_; first += kWordRows) {
      const std::int32_t train = begin_ + first;
      // The words that have a bit are listed first, since a branch on each could not be foreseen.
      std::uint32_t words[kLanes];
      int owners[kLanes];
      int found = 0;
      for (int owner = query; owner < query + count; ++owner) {
        words[found] = selector_.open(owner, train);
        owners[found] = owner;
        found += words[found] != 0;
      }
      selector_.clear(query, count, train);
      for (int i = 0; i < found; ++i) {
        for (std::uint32_t bits = words[i]; bits != 0; bits &= bits - 1) {
          add_pair(owners[i], train + std::countr_zero(bits));
        }
      }
    }
  }

  void add_pair(int query, std::int32_t train) {
    waiting_[pairs_.count] = {query, train};
    pairs_.add(tile().queries.at(query), tile().trains.at(train));
    if (pairs_.count == kLanes) flush();
  }

  void flush() {
    if (pairs_.count == 0) return;
    score_pairs<Metric>(form_, pairs_, size_);
    for (int i = 0; i < pairs_.count; ++i) {
      selector_.take(waiting_[i].query, waiting_[i].train, pairs_.scores[i]);
    }
    pairs_.count = 0;
  }

  Selector selector_;
  Form form_;
  const std::uint32_t* gate_;
  int size_;
  std::int32_t begin_ = 0, rows_ = 0;  ///< The present stretch.
  Summary<Metric> of_queries_[kStrip], of_trains_[kStretch];
  bool queries_summarised_ = false, trains_summarised_ = false;
  Pairs pairs_;
  struct {
    std::int32_t query, train;
  } waiting_[kLanes];
};

// These two choose their own instructions, so they are kept out of the kernel layer's forms.
template <class Metric>
__attribute__((noinline)) void walk_tile(Form form, const Sweep& call, Goal goal,
                                         std::int64_t number) {
  TileWalk<Metric>(form, call, goal, static_cast<std::int32_t>(number)).run();
}

template <class Metric>
__attribute__((noinline)) void score_range(Form form, const Sweep& call, std::int64_t begin,
                                           std::int64_t end) {
  for (std::int64_t first = begin; first < end; first += kLanes) {
    Pairs pairs;
    for (std::int64_t i = first; i < std::min(first + kLanes, end); ++i) {
      const std::int32_t slot = call.key_slots[i];
      const Tile tile(call.list.of_strip(slot / kStrip), slot / kStrip, 0, 1);
      pairs.add(tile.queries.at(slot % kStrip), tile.trains.at(train_in(call.keys[i])));
    }
    score_pairs<Metric>(form, pairs, call.size);
    for (int i = 0; i < pairs.count; ++i) {
      call.keys[first + i] = key_of(pairs.scores[i], train_in(call.keys[first + i]));
    }
  }
}

}  // namespace alidade::matching::cpu

namespace alidade::matching {

template <class Metric, Goal kGoal>
void sweep(const kernel::Cpu& threads, const Sweep& call) {
  const cpu::Form form(call.instructions);
  threads.host().log(&threads.host(), ALIDADE_LOG_DEBUG, form.message());
  threads.for_each_range(call.tile_count(), 1, [&](std::int64_t number, std::int64_t /*end*/) {
    cpu::walk_tile<Metric>(form, call, kGoal, number);
  });
}

template <class Metric>
void score_keys(const kernel::Cpu& threads, const Sweep& call) {
  constexpr int kGrain = 8 * cpu::kLanes;
  const cpu::Form form(call.instructions);
  threads.for_each_range(call.key_count, kGrain, [&](std::int64_t begin, std::int64_t end) {
    cpu::score_range<Metric>(form, call, begin, end);
  });
}

}  // namespace alidade::matching
