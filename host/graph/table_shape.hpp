#pragma once

#include <span>
#include <vector>

#include <alidade/factors.h>

#include "host/graph/records.hpp"
#include "host/graph/variable_set.hpp"

namespace alidade::host {

struct TableSlot {
  alidade_variable_set set;
  std::int32_t size, tangent_size;
  bool ambient;  ///< The plugin's Jacobian is by the value, and the set's type is no vector.

  bool operator==(const TableSlot&) const = default;
};

/// A factor type on particular variable sets, with its dynamic sizes settled.
struct TableShape {
  TableShape(const FactorType& factor_type, const alidade_factor_batch& batch,
             std::int64_t slot_count, std::span<const VariableSet> variables,
             const GivenConstants& given);

  [[nodiscard]] bool is_like(const TableShape& other) const {
    return type == other.type && rows == other.rows && slots == other.slots &&
           constants.is_like(other.constants) && shared.is_like(other.shared);
  }
  /// As the plugin is told of it.
  [[nodiscard]] FactorShape for_plugin() const;

  const FactorType* type;
  std::int32_t rows;
  std::vector<TableSlot> slots;
  SettledRecord constants, shared;
};

/// `name` is what a message calls the number.
void check_variable_set(std::span<const VariableSet> variables, alidade_variable_set set,
                        std::string_view name);

}  // namespace alidade::host
