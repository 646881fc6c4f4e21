#pragma once

#include "host/backend/cholesky_operations.hpp"

namespace alidade::host {

/// The step between a packed tile's columns. The padding spreads a row over the cache's sets.
constexpr std::int64_t kTilePitch = kCpuTile + 8;
/// A product rounds its rows and columns up to multiples of these.
constexpr int kProductRows = 8;
constexpr int kProductColumns = 4;

/// c −= a bᵀ on packed tiles. With `lower`, some of what is above the diagonal is left out.
struct TileProduct {
  double* c;
  const double *a, *b;
  int rows, columns, depth;
  bool lower;
};

/// With the widest vectors that this processor has: AVX-512 doubles the speed of large fronts.
void subtract(const TileProduct& product);

}  // namespace alidade::host
