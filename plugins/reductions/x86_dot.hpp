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

}  // namespace alidade::reductions
