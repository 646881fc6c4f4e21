#pragma once

#include <cstdint>
#include <vector>

#include "host/backend/cholesky_operations.hpp"
#include "host/linear/cholesky/adjacency.hpp"
#include "host/linear/cholesky/front_costs.hpp"

namespace alidade::host {

/// The blocks gathered into fronts, and where each front is stored. A child joins its parent when
/// the zeros that this fills in cost less than handing its update over.
struct FrontTree {
  FrontTree(const Adjacency& graph, const std::vector<std::int32_t>& order,
            const FrontCosts& costs);

  [[nodiscard]] std::int32_t count() const { return static_cast<std::int32_t>(fronts.size()); }
  /// The columns of tiles that are made for a front.
  [[nodiscard]] std::int32_t tile_columns(const Front& front) const {
    return tiles_over(front.update == Front::kFolded ? front.pivots : front.rows, costs.tile);
  }
  [[nodiscard]] std::int64_t tiles(const Front& front) const {
    const std::int64_t columns = tile_columns(front);
    return tile_number(tiles_over(front.rows, costs.tile), columns, columns);
  }

  FrontCosts costs;
  std::vector<Front> fronts;               ///< In postorder.
  std::vector<std::int32_t> blocks;        ///< In the order of elimination.
  std::vector<std::int32_t> block_starts;  ///< Each front's, in `blocks`.
  /// For each front, whether its subtree is so small that one worker takes all of it in order.
  std::vector<bool> serial;
  double work = 0, delay = 0;
  std::int32_t size = 0, tile_rows = 0;
  std::int64_t value_count = 0, update_count = 0, border_size = 0, tile_count = 0;
  std::int64_t contribution_estimate = 0;

 private:
  void price();
  void lay_out_panels();
  void lay_out_updates();
};

}  // namespace alidade::host
