#pragma once

#include <cstdint>
#include <vector>

#include "host/linear/cholesky/front_rows.hpp"

namespace alidade::host {

/// A Schedule in the host's memory.
struct TileOrder {
  std::vector<Tile> tiles;
  std::vector<std::int32_t> ticket_starts;  ///< Empty if each tile is a ticket.
  std::int32_t workers = 1;
};

/// Every tile with what it gets from the children. Serial subtrees come first, and then the other
/// tiles by the step at which they could start, so that few workers hold a tile that must wait.
struct TileSchedule {
  TileSchedule(const FrontTree& tree, const FrontRows& rows);

  std::vector<Contribution> contributions;
  TileOrder all, diagonal;
};

/// The strips of the selected inversion, in steps of which each needs only those before it.
struct StripSchedule {
  explicit StripSchedule(const FrontTree& tree);

  std::vector<Strip> strips;
  std::vector<std::int64_t> step_starts;
  std::vector<std::int32_t> front_of_rank;
};

}  // namespace alidade::host
