#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace alidade::host {

/// Which blocks of a symmetric matrix may be other than zero. Those on the diagonal always may.
struct BlockPattern {
  /// Of each block row. The matrix's scalar columns follow in this order.
  std::vector<std::int32_t> sizes;
  /// In either order; repeats and (a, a) are allowed.
  std::vector<std::array<std::int32_t, 2>> pairs;
};

}  // namespace alidade::host
