#pragma once

#include <cstdint>
#include <vector>

#include "host/graph/linearization.hpp"

namespace alidade::host {

struct KeptSet {
  alidade_variable_set id;
  std::int32_t count, size;
  /// In the reduced system: among its columns, its block columns, and its diagonal blocks' entries.
  std::int32_t first_column, first_block;
  std::int64_t first_entry;
};

/// One of a factor table's slots whose variables are kept.
struct KeptSlotPlan {
  int slot;
  KeptSet set;
  const std::int32_t* index;
};

struct FactorPlan {
  FactorRange range;
  int part, place;  ///< In the linearization.
  std::vector<KeptSlotPlan> kept;
  int eliminated_slot = -1;
  std::int32_t first_variable = 0;
  Buffer<std::int32_t> track_starts;

  [[nodiscard]] std::int32_t rows() const { return range.shape().rows; }
  [[nodiscard]] std::int32_t eliminated_size() const {
    return eliminated_slot >= 0 ? range.shape().slots[eliminated_slot].tangent_size : 0;
  }
  [[nodiscard]] const std::int32_t* track_index() const {
    return eliminated_slot >= 0 ? range.indices[eliminated_slot] : nullptr;
  }
  [[nodiscard]] std::int32_t kept_width() const;
  [[nodiscard]] Tracks tracks(const Linearization& linearization) const;
  [[nodiscard]] KeptSlot kept_slot(const KeptSlotPlan& slot,
                                   const Linearization& linearization) const;
};

/// Factors that elimination couples: those of each table on some eliminated variables, the largest
/// last, or those of one table that has no eliminated variable. Each is a part of the
/// linearization.
struct Group {
  static constexpr alidade_variable_set kNone = -1;
  alidade_variable_set eliminated = kNone;
  std::int32_t first_variable = 0, variable_count = 0;
  std::vector<FactorPlan> factors;
};

/// Where a prior's variables stand; -1 for those of sets that do not move.
struct PriorPlan {
  std::vector<std::int32_t> blocks;  ///< In the reduced system.
  Buffer<BlockEntry> entries;
  Buffer<std::int32_t> reduced_columns, step_columns;
};

struct Arrangement {
  bool eliminates = true;
  bool tiled = false;  ///< Groups are cut small, to share their memory.
  /// A flag for each set that is not to move, or none.
  std::vector<bool> constant;

  bool operator==(const Arrangement&) const = default;
};

/// Which variables are eliminated and where the others stand in the reduced system. It puts the
/// graph's factors in order of their tracks. Sets that are wholly fixed, or have no factors, have
/// no part in it.
struct Structure {
  Structure(Graph& graph, const Arrangement& arrangement);

  [[nodiscard]] std::vector<Part> parts() const;
  /// Null if the set is not kept.
  [[nodiscard]] const KeptSet* find_kept(alidade_variable_set set) const;
  [[nodiscard]] const KeptSet& set_of_block(std::int32_t block) const;
  [[nodiscard]] std::int32_t first_column_of(std::int32_t block) const;
  [[nodiscard]] bool eliminates() const { return moved.size() > kept.size(); }

  std::vector<alidade_variable_set> moved;
  std::vector<KeptSet> kept;
  std::vector<Group> groups;
  std::vector<PriorPlan> priors;
  std::int32_t reduced_size = 0, block_count = 0;
  std::int64_t block_entries = 0;
};

}  // namespace alidade::host
