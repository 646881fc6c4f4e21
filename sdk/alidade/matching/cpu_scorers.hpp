/// A metric's scores on the CPU: of a block of rows against rows, or of a list of pairs.
#pragma once

#include <algorithm>
#include <type_traits>

#include <alidade/matching/cpu_fold.hpp>

namespace alidade::matching::cpu {

/// By row, and then by lane.
using Block = Score[kLanes][kLanes];

template <class Metric>
constexpr bool kSummarised = !std::is_same_v<Summary<Metric>, NoSummary>;
template <class Metric>
constexpr bool kSummaryFolds = requires { Metric::summary_of; };
template <class Metric>
constexpr int kSlabWords = kSlabBytes / sizeof(Word<Metric>);

/// Up to kLanes rows, taken slab by slab, and summarised on the way.
template <class Metric>
class LaneWalk {
 public:
  LaneWalk(Form form, const LaneRows& rows) : rows_(&rows), form_(form) {}

  void load(int first, int words) {
    transpose(form_, *rows_, first, words, slab);
    if constexpr (kSummaryFolds<Metric>) fold_lanes<Metric>(form_, slab, slab, words, own_);
  }

  /// After the last slab. Fills in all kLanes summaries.
  void summarise_to(Summary<Metric>* out, int count, int size) const {
    if constexpr (kSummaryFolds<Metric>) {
      form_.run([&](auto /*form*/) {
        for (int lane = 0; lane < kLanes; ++lane) out[lane] = Metric::summary_of(own_[lane]);
      });
    } else if constexpr (kSummarised<Metric>) {
      form_.run([&](auto /*form*/) {
        for (int lane = 0; lane < count; ++lane)
          out[lane] = summarise<Metric>(rows_->of[lane], size);
      });
      std::fill(out + count, out + kLanes, out[0]);
    }
  }

  alignas(kLineBytes) Word<Metric> slab[kSlabWords<Metric>][kLanes];

 private:
  typename Metric::Sum own_[kLanes]{};
  const LaneRows* rows_;
  Form form_;
};

/// Calls `visit(first, words)` for each slab of a row.
template <class Metric, class Visit>
void for_each_slab(int size, const Visit& visit) {
  const int all = word_count<Metric>(size);
  for (int first = 0; first < all; first += kSlabWords<Metric>) {
    visit(first, std::min(all - first, kSlabWords<Metric>));
  }
}

/// `out` has room for `count` rounded up to a multiple of kLanes.
template <class Metric>
void summarise_rows(Form form, Rows rows, int count, int size, Summary<Metric>* out) {
  if constexpr (kSummarised<Metric>) {
    for (int first = 0; first < count; first += kLanes) {
      const int some = std::min(count - first, kLanes);
      LaneRows lanes;
      lanes.point_at({rows.at(first), rows.pitch}, some);
      LaneWalk<Metric> walk(form, lanes);
      if constexpr (kSummaryFolds<Metric>) {
        for_each_slab<Metric>(size, [&](int word, int words) { walk.load(word, words); });
      }
      walk.summarise_to(out + first, some, size);
    }
  }
}

/// Up to kLanes pairs that need have nothing in common.
struct Pairs {
  LaneRows queries, trains;
  int count = 0;
  Score scores[kLanes];

  void add(const char* query, const char* train) {
    queries.of[count] = query;
    trains.of[count++] = train;
  }
};

/// There is at least one pair.
template <class Metric>
void score_pairs(Form form, Pairs& pairs, int size) {
  if constexpr (Fold<Metric>) {
    for (LaneRows* side : {&pairs.queries, &pairs.trains}) {
      std::fill(side->of + pairs.count, side->of + kLanes, side->of[0]);
    }
    LaneWalk<Metric> a(form, pairs.queries);
    LaneWalk<Metric> b(form, pairs.trains);
    typename Metric::Sum sums[kLanes]{};
    for_each_slab<Metric>(size, [&](int first, int words) {
      a.load(first, words);
      b.load(first, words);
      fold_lanes<Metric>(form, a.slab, b.slab, words, sums);
    });
    Summary<Metric> of_a[kLanes];
    Summary<Metric> of_b[kLanes];
    a.summarise_to(of_a, pairs.count, size);
    b.summarise_to(of_b, pairs.count, size);
    form.run([&](auto /*form*/) {
      Score* __restrict scores = pairs.scores;
      for (int i = 0; i < kLanes; ++i) {
        scores[i] = score_of(finish<Metric>(sums[i], of_a[i], of_b[i]));
      }
    });
  } else {
    form.run([&](auto /*form*/) {
      for (int i = 0; i < pairs.count; ++i) {
        pairs.scores[i] = score_of(distance<Metric>(pairs.queries.of[i], pairs.trains.of[i], size));
      }
    });
  }
}

/// Holds up to kLanes rows of one side, and scores block after block of the other against them.
template <class Metric>
class BlockScorer {
 public:
  BlockScorer(Form form, int size)
      : form_(form), size_(size), kept_(word_count<Metric>(size) <= kKeptWords) {}

  void hold(Rows rows, int count, const Summary<Metric>* summaries) {
    held_.point_at(rows, count);
    summaries_ = summaries;
    if (kept_) transpose(form_, held_, 0, word_count<Metric>(size_), lanes_);
    held_.next = nullptr;
  }

  template <Side kSide>
  void score(Rows rows, int count, const Summary<Metric>* summaries, Block& scores) {
    if constexpr (std::is_same_v<Sum, Score> && !Finishes<Metric> && !Summarises<Metric>) {
      fold_slabs<kSide>(rows, count, scores);
    } else {
      alignas(kLineBytes) Sum sums[kLanes][kLanes];
      fold_slabs<kSide>(rows, count, sums);
      form_.run(
          [&](auto /*form*/) { finish_all<kSide>(sums, count, summaries_, summaries, scores); });
    }
  }

 private:
  using Sum = typename Metric::Sum;
  /// Rows of up to 2 KB stay transposed, in 128 KB of stack. Wider ones are transposed anew for
  /// each block.
  static constexpr int kKeptWords = 8 * kSlabWords<Metric>;

  template <Side kSide>
  void fold_slabs(Rows rows, int count, Sum (*sums)[kLanes]) {
    for_each_slab<Metric>(size_, [&](int first, int words) {
      if (!kept_) transpose(form_, held_, first, words, lanes_);
      const Rows part{rows.first + first * sizeof(Word<Metric>), rows.pitch};
      fold<Metric, kSide>(form_, Slab<Word<Metric>, Sum>{lanes_ + (kept_ ? first : 0), words, part,
                                                         count, first == 0, sums});
    });
  }

  template <Side kSide>
  static void finish_all(const Sum (*__restrict sums)[kLanes], int count,
                         const Summary<Metric>* __restrict of_lanes,
                         const Summary<Metric>* __restrict of_rows,
                         Score (*__restrict scores)[kLanes]) {
    for (int row = 0; row < count; ++row) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const Sum& sum = sums[row][lane];
        scores[row][lane] =
            score_of(kSide == Side::kQueries ? finish<Metric>(sum, of_lanes[lane], of_rows[row])
                                             : finish<Metric>(sum, of_rows[row], of_lanes[lane]));
      }
    }
  }

  alignas(kLineBytes) Word<Metric> lanes_[kKeptWords][kLanes];
  LaneRows held_;
  const Summary<Metric>* summaries_ = nullptr;
  Form form_;
  int size_;
  bool kept_;
};

}  // namespace alidade::matching::cpu
