// A dense matrix is a tree of one front.
#pragma once

#include <algorithm>

#include <alidade/kernel/scratch.hpp>

#include "host/backend/backend.hpp"
#include "host/backend/kernels/small_cholesky.hpp"

namespace alidade::host::kernels {

/// An element for each tile of the whole square.
struct ListDenseTiles {
  std::int32_t size, rows;
  Front* front;
  Tile *tiles, *diagonal;

  ALIDADE_FN void operator()(std::int64_t i) const {
    const auto row = static_cast<std::int32_t>(i % rows);
    const auto column = static_cast<std::int32_t>(i / rows);
    const Tile tile{0, 0, 0, row, column};
    if (i == 0) *front = {0, 0, 0, 0, size, size, -1, 0, 0, 0};
    if (row == column) diagonal[row] = tile;
    if (row >= column) tiles[tile_number(rows, row, column)] = tile;
  }
};

/// One thread solves for a single pose in its registers, in one launch in place of six.
struct SolveTiny {
  static constexpr int kSize = 6;

  const double* matrix;
  std::int32_t size;
  double* vector;
  std::int32_t* failed;

  ALIDADE_FN void operator()(std::int64_t /*thread*/) const {
    double block[kSize * kSize];
    double solution[kSize];
    ALIDADE_UNROLL
    for (int row = 0; row < kSize; ++row) {
      solution[row] = row < size ? vector[row] : 0;
      ALIDADE_UNROLL
      for (int column = 0; column <= row; ++column) {
        block[row + column * kSize] = row < size ? matrix[row + column * size] : row == column;
      }
    }
    factorise(kSize, block, 0);
    solve_lower(kSize, block, solution);
    solve_upper(kSize, block, solution);
    bool definite = true;
    ALIDADE_UNROLL
    for (int row = 0; row < kSize; ++row) {
      definite = definite && isfinite(block[row + row * kSize]);
      if (row < size) vector[row] = solution[row];
    }
    *failed = definite ? 0 : 1;
  }
};

/// As Backend::solve_dense, on a back end whose tiles have `tile` rows.
template <class Kernels>
void solve_dense(const Kernels& kernels, Backend& backend, std::int32_t tile, double* matrix,
                 std::int32_t size, double* vector, std::int32_t* failed) {
  if (size <= SolveTiny::kSize) return kernels.for_each(1, SolveTiny{matrix, size, vector, failed});
  const alidade_host& host = kernels.host();
  const std::int32_t rows = tiles_over(size, tile);
  const std::int32_t count = rows * (rows + 1) / 2;
  auto* front = kernel::scratch<Front>(host, 1);
  auto* tiles = kernel::scratch<Tile>(host, count + rows);
  kernels.for_each(std::int64_t{rows} * rows,
                   ListDenseTiles{size, rows, front, tiles, tiles + count});
  const Fronts tree{front, nullptr, nullptr, nullptr, 1, rows, size, 0};
  // A thread takes longer to wake than a few tiles do to make.
  const bool threads = tile == kCpuTile;
  const Schedule all{tiles, nullptr, count, threads ? std::max(rows / 2, 1) : count};
  const Schedule diagonal{tiles + count, nullptr, rows, threads ? std::max(rows / 8, 1) : rows};
  backend.run(host, Factorise{tree, all, matrix, nullptr, nullptr, failed});
  backend.run(host, Substitute{tree, diagonal, matrix, vector, 1});
}

}  // namespace alidade::host::kernels
