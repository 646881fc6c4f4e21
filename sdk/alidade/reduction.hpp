/// A reduction is a functor that adds the terms of an element, or of a pair of them, to its sums:
///
///     struct SquaredDistance {
///       static constexpr auto name = "acme.ssd";
///       static constexpr int kSums = 1;
///
///       template <class T>
///       ALIDADE_FN void operator()(T a, T b, T* sums) const { sums[0] += (a - b) * (a - b); }
///     };
///
/// T is double for floating elements. For integers of n bits it is a signed integer, and the sums
/// are exact as long as no term's size is over 2^(2n). A functor that takes only doubles gets
/// integers as doubles too. It may also have:
///
/// - `static double result(const double* sums, std::int64_t count)`; or else it gives `sums[0]`.
/// - `static Functor refined(const double* sums, std::int64_t count)`, which makes the functor of
///   a second pass from the sums of the first.
/// - `static std::int64_t add_run(const Element* a, const Element* b, int64_t count, T* sums)`,
///   a faster way for the CPU to add up to 2^14 integers. It returns how many of the first it took.
/// - `static bool add_rounds(const Element* a, const Element* b, int64_t count, double (&)[64])`,
///   the same for one floating sum. Term i goes to lane i % 64, and 64 divides `count`. It returns
///   whether it took them.
/// - `static constexpr std::uint64_t kTypes`, with bit `1 << type` for each type to compile for.
#pragma once

#include <cstdint>
#include <type_traits>

#include <alidade/int128.hpp>
#include <alidade/plugin/reduction.h>
#include <alidade/portable.hpp>

namespace alidade::reduction {

template <class Functor>
concept Paired = std::is_invocable_v<const Functor&, double, double, double*>;

template <class Functor>
concept HasTwoPasses = requires(const double* sums) { Functor::refined(sums, 0); };

template <class Functor, class Element>
concept Exact =
    std::is_integral_v<Element> && (std::is_invocable_v<const Functor&, Int128, Int128, Int128*> ||
                                    std::is_invocable_v<const Functor&, Int128, Int128*>);

/// The functor's T. As an integer, it holds the sum of kMostWideTerms terms.
template <class Functor, class Element>
using Wide = std::conditional_t<
    Exact<Functor, Element>,
    std::conditional_t<sizeof(Element) == 1, std::int32_t,
                       std::conditional_t<sizeof(Element) == 2, std::int64_t, Int128>>,
    double>;
constexpr std::int64_t kMostWideTerms = 1 << 14;

template <class Functor, class Element, class T>
ALIDADE_FN void add_terms(const Functor& functor, Element a, [[maybe_unused]] Element b, T* sums) {
  if constexpr (Paired<Functor>) {
    functor(static_cast<T>(a), static_cast<T>(b), sums);
  } else {
    functor(static_cast<T>(a), sums);
  }
}

template <class T, int N>
struct Sums {
  using Total = T;

  T values[N];
  std::int64_t count;

  ALIDADE_FN void operator+=(const Sums& other) {
    ALIDADE_UNROLL
    for (int k = 0; k < N; ++k) values[k] += other.values[k];
    count += other.count;
  }
};

template <class Functor, class Element>
using SumsOf = Sums<std::conditional_t<Exact<Functor, Element>, Int128, double>, Functor::kSums>;

/// One pass over a call's elements. The arrays have an entry for each result.
template <class Functor>
struct Pass {
  const Functor* functors;  ///< Null in the first pass.
  Functor* next_functors;   ///< Null in the last.
  alidade_reduced* results;

  [[nodiscard]] ALIDADE_FN Functor functor(std::int64_t result) const {
    if constexpr (HasTwoPasses<Functor>) {
      if (functors != nullptr) return functors[result];
    }
    return {};
  }

  template <class T, int N>
  ALIDADE_FN void finish(std::int64_t result, const Sums<T, N>& sums) const {
    double values[N];
    ALIDADE_UNROLL
    for (int k = 0; k < N; ++k) values[k] = static_cast<double>(sums.values[k]);
    if constexpr (HasTwoPasses<Functor>) {
      if (next_functors != nullptr) {
        next_functors[result] = Functor::refined(values, sums.count);
        return;
      }
    }
    alidade_reduced found{values[0], sums.count, 0, 0, 0};
    if constexpr (requires { Functor::result(values, 0); }) {
      found.value = Functor::result(values, sums.count);
    } else if constexpr (std::is_same_v<T, Int128>) {
      found.exact = 1;
      found.low = static_cast<std::uint64_t>(sums.values[0]);
      found.high = static_cast<std::int64_t>(sums.values[0] >> 64);
    }
    results[result] = found;
  }
};

}  // namespace alidade::reduction
