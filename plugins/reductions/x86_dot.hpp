#pragma once

#include <cstdint>

#include <alidade/int128.hpp>

namespace alidade::reductions {

struct PartialDot {
  Int128 sum;
  std::int64_t count;  ///< Of the leading elements that are in it: 0 without AVX2.
};

/// Of at most 2^14 integers. Compilers widen each product before they add it, which takes up to
/// five times as long.
template <class Element>
PartialDot x86_dot(const Element* a, const Element* b, std::int64_t count);

using Lanes = double[64];

/// Deals the products in turn to the lanes, or returns false without AVX-512. Compilers load 16
/// floats and then part them, which takes up to a quarter longer.
bool x86_rounds(const float* a, const float* b, std::int64_t count, Lanes& lanes);

}  // namespace alidade::reductions
