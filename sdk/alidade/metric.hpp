/// A metric gives the distance of two descriptors: a float, where NaN is none, or an unsigned
/// integer. It must be symmetric. Any distance can be written on whole rows:
///
///   static constexpr auto name = "acme.l1";
///   using Element = float;
///   ALIDADE_FN float operator()(const float* a, const float* b, int size) const;
///
/// Rows start at multiples of 16 bytes, and are filled with zeros up to the next.
///
/// A sum over the elements is several times faster as a fold, since many are then worked at once:
///
///   using Sum = float;  // starts as Sum{}
///   ALIDADE_FN static Sum add(Sum sum, Element a, Element b);
///
/// A fold may also have
///
///   ALIDADE_FN static float finish(Sum sum);  // else the sum is the distance
///   using Word = std::uint32_t;  // `add` takes the row by words, the last one filled with zeros
///   ALIDADE_FN static Summary summarise(const Element* row, int size);  // such as a norm, for
///   ALIDADE_FN static float finish(Sum sum, Summary a, Summary b);
///   ALIDADE_FN static Summary summary_of(Sum own);  // faster: from the row's sum with itself
///
/// With `static constexpr bool kSquared = true`, an integer is the distance's square.
#pragma once

#include <type_traits>

#include <alidade/matching/keys.hpp>

namespace alidade {

/// Metrics for different types of element, under the name of the first.
template <class First, class... Others>
struct Overloads {
  static constexpr auto name = First::name;
  using Element = typename First::Element;
};

}  // namespace alidade

namespace alidade::matching {

template <class Metric>
concept Fold = requires { typename Metric::Sum; };

template <class Metric>
struct WordType {
  using Type = typename Metric::Element;
};
template <class Metric>
  requires requires { typename Metric::Word; }
struct WordType<Metric> {
  using Type = typename Metric::Word;
};
template <class Metric>
using Word = typename WordType<Metric>::Type;

template <class Metric>
ALIDADE_FN int word_count(int size) {
  constexpr int kWordBytes = sizeof(Word<Metric>);
  constexpr int kElementBytes = sizeof(typename Metric::Element);
  constexpr int kEach = kWordBytes / kElementBytes;
  return (size + kEach - 1) / kEach;
}

/// What one load brings of a row.
template <class Word>
struct alignas(16) Chunk {
  static constexpr int kWords = 16 / sizeof(Word);
  Word words[kWords];
};

struct NoSummary {};

// Asked by a call, so that a member is found however it is declared.
template <class Metric>
concept Summarises = requires(const typename Metric::Element* row) { Metric{}.summarise(row, 0); };
template <class Metric>
concept Finishes = requires(typename Metric::Sum sum) { Metric{}.finish(sum); };

template <class Metric>
ALIDADE_FN auto summarise(const char* row, int size) {
  if constexpr (Summarises<Metric>) {
    return Metric{}.summarise(reinterpret_cast<const typename Metric::Element*>(row), size);
  } else {
    return NoSummary{};
  }
}
template <class Metric>
using Summary = decltype(summarise<Metric>(nullptr, 0));

template <class Metric>
ALIDADE_FN auto finish(const typename Metric::Sum& sum, const Summary<Metric>& a,
                       const Summary<Metric>& b) {
  if constexpr (Summarises<Metric>) {
    return Metric{}.finish(sum, a, b);
  } else if constexpr (Finishes<Metric>) {
    return Metric{}.finish(typename Metric::Sum(sum));
  } else {
    static_assert(
        !requires { &Metric::finish; },
        "finish must take the Sum alone, or the metric must summarise rows");
    return sum;
  }
}

/// The distance of two rows that are laid out as a task's are.
template <class Metric>
ALIDADE_FN auto distance(const char* a, const char* b, int size) {
  if constexpr (Fold<Metric>) {
    using Piece = Chunk<Word<Metric>>;
    const int words = word_count<Metric>(size);
    typename Metric::Sum sum{};
    for (int first = 0; first < words; first += Piece::kWords) {
      const Piece x = reinterpret_cast<const Piece*>(a)[first / Piece::kWords];
      const Piece y = reinterpret_cast<const Piece*>(b)[first / Piece::kWords];
      ALIDADE_UNROLL
      for (int k = 0; k < Piece::kWords; ++k) {
        if (first + k < words) sum = Metric::add(sum, x.words[k], y.words[k]);
      }
    }
    return finish<Metric>(sum, summarise<Metric>(a, size), summarise<Metric>(b, size));
  } else {
    using Element = typename Metric::Element;
    return Metric{}(reinterpret_cast<const Element*>(a), reinterpret_cast<const Element*>(b), size);
  }
}

template <class Distance>
ALIDADE_FN Score score_of(Distance distance) {
  if constexpr (std::is_integral_v<Distance>) {
    static_assert(std::is_unsigned_v<Distance> && sizeof distance <= sizeof(Score),
                  "a distance is a float, or an unsigned integer of at most 32 bits");
    return static_cast<Score>(distance);
  } else {
    return real_score(static_cast<float>(distance));
  }
}

template <class Metric>
constexpr alidade_score_kind score_kind() {
  if constexpr (!std::is_integral_v<decltype(distance<Metric>(nullptr, nullptr, 0))>) {
    return ALIDADE_SCORE_REAL;
  } else if constexpr (requires { requires Metric::kSquared; }) {
    return ALIDADE_SCORE_SQUARED;
  } else {
    return ALIDADE_SCORE_INTEGER;
  }
}

}  // namespace alidade::matching
