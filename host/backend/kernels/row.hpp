// A few numbers in registers. A CPU holds them in vectors, which its compiler does not find by
// itself at lengths such as 9; a CUDA thread holds them one by one.
#pragma once

#include <bit>
#include <cstring>

#include <alidade/portable.hpp>

namespace alidade::host::kernels {

template <class T, int Width>
struct LanesOf {
#ifndef __CUDACC__
  using Type [[gnu::vector_size(Width * sizeof(T))]] = T;
#endif
};
template <class T>
struct LanesOf<T, 1> {
  using Type = T;
};
template <class T, int Width>
using Lanes = typename LanesOf<T, Width>::Type;

/// The widest vector that `count` values fill.
template <class T>
constexpr int lanes_for([[maybe_unused]] int count) {
#ifdef __CUDACC__
  return 1;
#else
  constexpr int kWidest = 32 / sizeof(T);
  return count < kWidest ? static_cast<int>(std::bit_floor(static_cast<unsigned>(count))) : kWidest;
#endif
}

template <class T, int N>
struct Row {
  static constexpr int kWidth = lanes_for<T>(N);
  using Head = Lanes<T, kWidth>;
  using Tail = Row<T, N - kWidth>;

  Head head;
  [[no_unique_address]] Tail tail;

  template <class Stored>
  ALIDADE_FN static Row load(const Stored* from) {
    if constexpr (kWidth == 1) {
      return {static_cast<T>(*from), Tail::load(from + 1)};
    } else {
      Lanes<Stored, kWidth> stored;
      memcpy(&stored, from, sizeof stored);
      return {convert(stored), Tail::load(from + kWidth)};
    }
  }

  /// Loads the first `count`, which may be any number; the rest are zero.
  template <class Stored>
  ALIDADE_FN static Row load(const Stored* from, int count) {
    if constexpr (kWidth == 1) {
      return {count > 0 ? static_cast<T>(*from) : 0, Tail::load(from + 1, count - 1)};
    } else {
      if (count >= N) return load(from);
      Head some{};
      ALIDADE_UNROLL
      for (int k = 0; k < kWidth; ++k) some[k] = k < count ? from[k] : 0;
      return {some, Tail::load(from + kWidth, count - kWidth)};
    }
  }

  /// `k` must be a constant once loops are unrolled, or the row leaves its registers.
  ALIDADE_FN T operator[](int k) const {
    if (k >= kWidth) return tail[k - kWidth];
    if constexpr (kWidth == 1) {
      return head;
    } else {
      return head[k];
    }
  }

  ALIDADE_FN Row operator+(const Row& b) const { return {head + b.head, tail + b.tail}; }
  ALIDADE_FN Row operator*(const Row& b) const { return {head * b.head, tail * b.tail}; }
  ALIDADE_FN Row operator*(T scale) const { return {head * scale, tail * scale}; }
  ALIDADE_FN Row& operator+=(const Row& b) { return *this = *this + b; }

  /// `function` takes and returns a T, or a vector of them.
  template <class Function>
  [[nodiscard]] ALIDADE_FN Row map(const Function& function) const {
    return {function(head), tail.map(function)};
  }

  [[nodiscard]] ALIDADE_FN T sum() const {
    if constexpr (N == kWidth) {
      return sum_lanes(head);
    } else {
      return sum_lanes(head) + tail.sum();
    }
  }

 private:
  template <class Vector>
  ALIDADE_FN static Head convert([[maybe_unused]] const Vector& stored) {
#ifdef __CUDACC__
    return stored;
#else
    return __builtin_convertvector(stored, Head);
#endif
  }

  template <class Vector>
  ALIDADE_FN static T sum_lanes(const Vector& lanes) {
    if constexpr (sizeof lanes == sizeof(T)) {
      return lanes;
    } else {
      Lanes<T, sizeof lanes / sizeof(T) / 2> halves[2];
      memcpy(halves, &lanes, sizeof lanes);
      return sum_lanes(halves[0] + halves[1]);
    }
  }
};

template <class T>
struct Row<T, 0> {
  template <class... Arguments>
  ALIDADE_FN static Row load(const Arguments&... /*unused*/) {
    return {};
  }
  ALIDADE_FN T operator[](int /*k*/) const { return 0; }
  ALIDADE_FN Row operator+(const Row& /*b*/) const { return {}; }
  template <class B>
  ALIDADE_FN Row operator*(const B& /*b*/) const {
    return {};
  }
  template <class Function>
  [[nodiscard]] ALIDADE_FN Row map(const Function& /*function*/) const {
    return {};
  }
};

}  // namespace alidade::host::kernels
