// Operations that do the same for each query of a batch need only say what:
//
//   ALIDADE_FN void visit(const Operation& job, const Query& query);
//
// An executor's for_each_query(portions, segments, job) calls it for each query and segment.
#pragma once

#include <cstdint>

#include "host/backend/match_operations.hpp"

namespace alidade::host::kernels {

/// One query in one segment of its train rows.
struct Query {
  const Portion* portion;
  matching::Tile tile;
  std::int32_t strip, segment;
  std::int32_t lane = 0;  ///< In the strip.

  ALIDADE_FN Query(const Portions& portions, std::int32_t tile_number, std::int32_t segments)
      : portion(&portions.list.of_strip(tile_number % portions.strips)),
        tile(*portion, tile_number % portions.strips, tile_number / portions.strips, segments),
        strip(tile_number % portions.strips),
        segment(tile_number / portions.strips) {}

  [[nodiscard]] ALIDADE_FN std::int32_t slot() const { return strip * kStrip + lane; }
  [[nodiscard]] ALIDADE_FN std::int32_t in_portion() const {
    return slot() - portion->first_strip * kStrip;
  }
  [[nodiscard]] ALIDADE_FN std::int32_t in_set() const {
    return portion->first_query + in_portion();
  }
  [[nodiscard]] ALIDADE_FN std::int64_t word(std::int32_t train) const {
    return tile.word(lane, train);
  }
};

}  // namespace alidade::host::kernels
