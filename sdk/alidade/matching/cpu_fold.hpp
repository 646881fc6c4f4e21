/// A fold over a block of rows on the CPU. One side is transposed, so that each lane of a vector
/// follows one pair from its first word to its last, in the order of `distance`.
///
/// Where the compiler's loop is far from the best, a plugin can declare beside its metric
///
///   void fold_slab(const Metric&, cpu::Avx2, const cpu::Slab<Word, Sum>& slab);
///
/// for any of the forms, and define it with intrinsics in a file that nvcc does not compile. It has
/// to give the bits of `add`, whichever side is in the lanes.
#pragma once

#include <algorithm>
#include <cstring>

#include <alidade/matching/cpu_forms.hpp>
#include <alidade/matching/tasks.hpp>
#include <alidade/metric.hpp>

namespace alidade::matching::cpu {

/// A block has so many lanes, and at most as many rows. Its scores take 16 KB of the first cache.
constexpr int kLanes = 64;
/// As does the transposed part of this many bytes of each lane.
constexpr int kSlabBytes = 256;
constexpr int kLineBytes = 64;

/// Some words of all the lanes against the same words of some rows.
template <class Word, class Sum>
struct Slab {
  const Word (*lanes)[kLanes];  ///< By word; aligned to 64 bytes, as `sums` are.
  int words;
  Rows rows;  ///< From the slab's first word, and readable up to a multiple of 16 bytes.
  int row_count;
  bool first;           ///< Whether the sums start here, or are added to.
  Sum (*sums)[kLanes];  ///< By row. All kLanes rows may be written.

  /// Past the last row comes the last again, so that rows can be taken in groups.
  [[nodiscard]] const Word* row(int index) const {
    return rows.at<Word>(std::min(index, row_count - 1));
  }
};

/// The row of each lane. Spare lanes repeat one, so that a metric never sees a row made up.
struct LaneRows {
  const char* of[kLanes];
  /// Rows that are likely to be transposed next, or null. Reading across rows defeats the
  /// processor's own prefetching.
  const char* next = nullptr;

  void point_at(Rows rows, int count) {
    for (int lane = 0; lane < count; ++lane) of[lane] = rows.at(lane);
    std::fill(of + count, of + kLanes, rows.first);
    next = count == kLanes ? rows.at(kLanes) : nullptr;
  }
};

/// Transposes kBytes of each row. They are first brought side by side, since compilers can then
/// part their words with vector shuffles.
template <int kBytes, class Word>
void transpose_span(const LaneRows& rows, std::size_t offset, Word (*lanes)[kLanes]) {
  constexpr int kWords = kBytes / sizeof(Word);
  alignas(kLineBytes) Word staged[kLanes * kWords];
  const char* next = rows.next;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    if (next != nullptr) __builtin_prefetch(next + offset * kLanes + lane * kBytes, 0, 2);
    std::memcpy(staged + lane * kWords, rows.of[lane] + offset, kBytes);
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    ALIDADE_UNROLL
    for (int k = 0; k < kWords; ++k) lanes[k][lane] = staged[lane * kWords + k];
  }
}

/// Transposes `words` from the word `first` on, and the rest of their last chunk.
template <class Word>
void transpose(Form form, const LaneRows& rows, int first, int words, Word (*lanes)[kLanes]) {
  form.run([&]<class Tag>(Tag /*form*/) {
    constexpr int kChunk = Chunk<Word>::kWords;
    // Only AVX-512 parts 16 words with as few shuffles for each as 4. Rows that stream from memory
    // are faster in short spans even so, since their prefetches then overlap the shuffles.
    constexpr int kSpan = std::max(Tag::kVector == 16 ? 16 : 0, kChunk);
    int word = 0;
    for (; kSpan > kChunk && rows.next == nullptr && word + kSpan <= words; word += kSpan) {
      transpose_span<kSpan * sizeof(Word)>(rows, (first + word) * sizeof(Word), lanes + word);
    }
    for (; word < words; word += kChunk) {
      transpose_span<sizeof(Chunk<Word>)>(rows, (first + word) * sizeof(Word), lanes + word);
    }
  });
}

/// Which side of the pairs is in the lanes.
enum class Side : std::uint8_t { kQueries, kTrains };

/// Folds a few rows at a time into some of the lanes. The compiler makes each loop over the lanes
/// a few vectors, and `held` registers.
template <class Metric, Side kSide = Side::kQueries, class Tag, class Word, class Sum>
void fold_held(Tag /*form*/, const Slab<Word, Sum> slab) {
  constexpr int kHeld = Tag::kHeldLanes;
  constexpr int kRows = Tag::kHeldRows;
  for (int base = 0; base < kLanes; base += kHeld) {
    for (int first = 0; first < slab.row_count; first += kRows) {
      const Word* rows[kRows];
      Sum held[kRows][kHeld];
      ALIDADE_UNROLL
      for (int r = 0; r < kRows; ++r) rows[r] = slab.row(first + r);
      for (int lane = 0; lane < kHeld; ++lane) {
        ALIDADE_UNROLL
        for (int r = 0; r < kRows; ++r) {
          held[r][lane] = slab.first ? Sum{} : slab.sums[first + r][base + lane];
        }
      }
      int word = 0;
      do {
        for (int lane = 0; lane < kHeld; ++lane) {
          const Word own = slab.lanes[word][base + lane];
          ALIDADE_UNROLL
          for (int r = 0; r < kRows; ++r) {
            Sum& sum = held[r][lane];
            sum = kSide == Side::kQueries ? Metric::add(sum, own, rows[r][word])
                                          : Metric::add(sum, rows[r][word], own);
          }
        }
      } while (++word < slab.words);
      for (int lane = 0; lane < kHeld; ++lane) {
        ALIDADE_UNROLL
        for (int r = 0; r < kRows; ++r) slab.sums[first + r][base + lane] = held[r][lane];
      }
    }
  }
}

template <class Metric, class Tag, class Slab>
concept FoldedByHand = requires(const Slab& slab) { fold_slab(Metric{}, Tag{}, slab); };

template <class Metric, Side kSide, class Word, class Sum>
void fold(Form form, const Slab<Word, Sum>& slab) {
  form.run([&]<class Tag>(Tag tag) {
    if constexpr (FoldedByHand<Metric, Tag, Slab<Word, Sum>>) {
      fold_slab(Metric{}, tag, slab);
    } else {
      fold_held<Metric, kSide>(tag, slab);
    }
  });
}

/// Folds each lane of `a` with the same lane of `b`.
template <class Metric, class Word, class Sum>
void fold_lanes(Form form, const Word (*a)[kLanes], const Word (*b)[kLanes], int words, Sum* sums) {
  form.run([&](auto /*form*/) {
    Sum held[kLanes];
    for (int lane = 0; lane < kLanes; ++lane) held[lane] = sums[lane];
    for (int word = 0; word < words; ++word) {
      for (int lane = 0; lane < kLanes; ++lane) {
        held[lane] = Metric::add(held[lane], a[word][lane], b[word][lane]);
      }
    }
    for (int lane = 0; lane < kLanes; ++lane) sums[lane] = held[lane];
  });
}

}  // namespace alidade::matching::cpu
