#pragma once

#include <cstdint>
#include <vector>

#include "host/graph/graph.hpp"
#include "host/graph/linearization.hpp"

namespace alidade::host {

struct KeptSet {
  alidade_variable_set id;
  std::int32_t count, size;
  std::int32_t first_column;  ///< In the reduced system.
  std::int64_t first_block;   ///< Among the entries of its diagonal blocks.
};

/// One of a factor table's slots whose variables are kept.
struct KeptSlotPlan {
  int slot;
  KeptSet set;
  const std::int32_t* index;
};

struct FactorPlan {
  int id;
  std::int32_t count, rows;
  std::vector<KeptSlotPlan> kept;
  int eliminated_slot = -1;
  std::int32_t eliminated_size = 0;
  const std::int32_t* track_index = nullptr;
  Buffer<std::int32_t> track_starts;

  [[nodiscard]] std::int32_t kept_width() const;
  [[nodiscard]] Tracks tracks(const Linearization& linearization) const;
  [[nodiscard]] KeptSlot kept_slot(const KeptSlotPlan& slot,
                                   const Linearization& linearization) const;
};

/// Factor tables that elimination couples: all those on one eliminated set, the largest last, or
/// one alone that has no eliminated variable.
struct Group {
  static constexpr alidade_variable_set kNone = -1;
  alidade_variable_set eliminated;
  std::vector<FactorPlan> factors;
};

/// Which variables are eliminated and where the others stand in the reduced system. It depends on
/// the graph's structure alone, and puts the graph's factors in order of their tracks. Sets without
/// factors have no part in it.
struct Structure {
  explicit Structure(Graph& graph);

  std::vector<KeptSet> kept;
  std::vector<Group> groups;
  std::int32_t reduced_size = 0;
  std::int64_t block_entries = 0;
};

}  // namespace alidade::host
