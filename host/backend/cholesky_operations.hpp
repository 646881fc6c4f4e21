// What a back end does to factorise a sparse matrix. Every pointer is to the device's memory.
//
// A column's *rank* is its place in the order of elimination. A *front* is a dense matrix that
// eliminates consecutive ranks, its *pivots*; its other rows are its *border*. What it leaves on
// the border, its *update*, is added to its parent. A front is worked on in square tiles.
#pragma once

#include <cstdint>
#include <variant>

#include <alidade/portable.hpp>

#include "host/backend/place.hpp"
#include "host/backend/tiling.hpp"

namespace alidade::host {

constexpr int kCpuTile = 64;
constexpr int kCudaTile = 32;

/// A tile's place among those on and below the diagonal, taken by columns.
ALIDADE_FN std::int64_t tile_number(std::int64_t rows, std::int64_t row, std::int64_t column) {
  return column * rows - column * (column + 1) / 2 + row;
}

struct Front {
  /// Of `update`, for a leaf so thin that its parent multiplies the update out from its panel.
  static constexpr std::int64_t kFolded = -1;

  /// In the values: rows by pivots, stored by columns. The factor's diagonal is held inverted.
  std::int64_t panel;
  std::int64_t update;  ///< In the updates: border by border, stored by columns.
  std::int64_t border;  ///< In the border ranks.
  std::int32_t first_rank, pivots, rows;
  std::int32_t parent;          ///< Negative for a root.
  std::int32_t first_tile_row;  ///< Counted over all fronts.
  std::int32_t child_tiles, child_tile_rows;
};

/// The part of a child's update that falls in one tile. Consecutive rows of the child's border go
/// to the tile's rows whose bits are set, and columns likewise.
struct Contribution {
  std::uint64_t row_mask, column_mask;
  std::int32_t child, first_row, first_column;
};

struct Tile {
  std::int64_t first_contribution;
  std::int32_t contributions;
  std::int32_t front, row, column;
};

/// Tiles in an order in which each follows all that it needs. Workers draw tickets in turn and wait
/// only for earlier ones, which are in other workers' hands, so any number of workers finishes.
struct Schedule {
  const Tile* tiles;
  const std::int32_t* ticket_starts;  ///< Null if each tile is a ticket.
  std::int32_t tickets;
  std::int32_t workers;  ///< More would only wait.
};

struct Fronts {
  const Front* fronts;
  const Contribution* contributions;
  const std::int32_t* border_ranks;
  const std::int32_t* column_of_rank;  ///< Null if they are the same.
  std::int32_t count, tile_rows, size;
  std::int64_t border_size;
};

struct Factorise {
  Fronts tree;
  Schedule schedule;
  double* values;
  double* updates;
  const double* added_diagonal;  ///< May be null.
  std::int32_t* failed;
};

/// Overwrites each vector with matrix^-1 vector.
struct Substitute {
  Fronts tree;
  Schedule schedule;  ///< Of the diagonal tiles.
  const double* values;
  double* vectors;
  std::int32_t count;
};

/// Some rows of a few pivot columns: those on the diagonal, or up to kRows below it.
struct Strip {
  static constexpr int kColumns = 16;
  static constexpr int kRows = 32;

  std::int32_t front, column, row;
};

/// One stage of the selected inversion; see kernels/selected_inverse.hpp.
struct InvertStrips {
  enum class Stage : std::uint8_t { kNormalise, kRecur };

  Stage stage;
  Fronts tree;
  const std::int32_t* front_of_rank;
  const Strip* strips;
  std::int64_t count;
  double* values;
  double* multipliers;  ///< Strip::kColumns longer than the values.
};

struct PlacedBlock {
  Place place;
  std::int32_t next;  ///< Another block at this place, or -1.
  bool leads;         ///< Whether it is no other's next.
};

/// Adds packed square blocks, each stored by rows, to a matrix.
struct AddBlocks {
  std::int32_t count, size;
  const PlacedBlock* placed;
  const double* blocks;
  double* values;
};

using CholeskyOperation = std::variant<Factorise, Substitute, InvertStrips, AddBlocks>;

}  // namespace alidade::host
