// The ways in which the reduced matrix is stored, and where its blocks go in each.
#pragma once

#include <functional>
#include <vector>

#include "host/linear/block_lists.hpp"
#include "host/linear/cholesky/sparse_cholesky.hpp"

namespace alidade::host {

/// Of the block in a row and a column, on or below the diagonal. Any thread may ask.
using FindPlace = std::function<Place(std::int32_t row, std::int32_t column)>;
constexpr Place kNowhere{-1, 0, 0};

struct Placement {
  Placement() = default;
  Placement(Device& device, const Structure& structure, const std::vector<BlockList>& blocks,
            const FindPlace& find);

  std::vector<Buffer<Place>> lists, priors;
};

BlockPattern pattern_of(const Structure& structure, const std::vector<BlockList>& blocks);

/// By columns.
FindPlace dense_places(const Structure& structure);
/// The diagonal blocks alone, one after another.
FindPlace diagonal_places(const Structure& structure);
FindPlace places_in(const CholeskyPlan& plan);

/// Blocks of one shape that go from one matrix to another.
struct BlockCopy {
  BlockCopy(Device& device, std::int32_t block_rows, std::int32_t block_columns,
            const std::vector<Place>& from, const std::vector<Place>& to);
  void run(Device& device, const double* from, double* to) const;

  std::int64_t count;
  std::int32_t rows, columns;
  Buffer<Place> from_places, to_places;
};

/// Both triangles as compressed rows, on which cuSPARSE's product is faster than on its block
/// format, and takes blocks of any sizes.
struct RowLayout {
  RowLayout(Device& device, const Structure& structure, const std::vector<BlockList>& blocks);

  std::int32_t entries = 0;
  Buffer<std::int32_t> starts, columns;
  Placement placement;
  /// To the upper triangle, and to diagonal_places().
  std::vector<BlockCopy> mirrors, diagonals;
};

}  // namespace alidade::host
