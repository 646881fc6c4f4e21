#pragma once

#include <cstdint>
#include <list>
#include <string_view>
#include <vector>

#include "host/backend/model_operations.hpp"
#include "host/graph/factor_table.hpp"
#include "host/graph/prior.hpp"

namespace alidade::host {

/// Variable sets, factor tables and priors on one device. A call that fails changes nothing.
class Graph {
 public:
  explicit Graph(Device& device) : device_(&device) {}

  /// `type` is null for vectors.
  alidade_variable_set add_variables(const VariableType* type, const alidade_array* values);
  alidade_factor_set add_factors(const FactorType& type, const alidade_factor_batch& batch);
  /// Likewise, but the fields that the batch leaves out are for a pipeline to write in place.
  alidade_factor_set add_blank_factors(const FactorType& type, const alidade_factor_batch& batch);
  alidade_factor_set take_set_number();

  /// `name` is what a message calls the number.
  VariableSet& variable_set(alidade_variable_set set, std::string_view name = "set");
  /// Null for a prior, and for a set that is not in the graph.
  FactorTable* find_table(alidade_factor_set set);
  FactorTable& table_of(alidade_factor_set set);
  [[nodiscard]] alidade_factor_set_info describe(alidade_factor_set set) const;
  [[nodiscard]] bool has_had(alidade_factor_set set) const { return set >= 0 && set < next_set_; }

  /// Where a set's coordinates begin in a whole step; past the last set, that step's length.
  [[nodiscard]] std::int32_t first_column(alidade_variable_set set) const;
  [[nodiscard]] std::int32_t columns() const {
    return first_column(static_cast<alidade_variable_set>(variables_.size()));
  }
  /// A flag for each variable: whether a factor in use at this level, or a prior, touches it.
  [[nodiscard]] Buffer<std::uint8_t> used_variables(alidade_variable_set set, std::int32_t level);
  [[nodiscard]] bool bounded() const;

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] std::vector<VariableSet>& variables() { return variables_; }
  [[nodiscard]] const std::vector<VariableSet>& variables() const { return variables_; }
  [[nodiscard]] std::list<FactorTable>& tables() { return tables_; }
  [[nodiscard]] std::list<Prior>& priors() { return priors_; }

 private:
  alidade_factor_set add(const FactorType& type, const alidade_factor_batch& batch, bool complete);
  [[nodiscard]] alidade_factor_set next_set_number() const;

  Device* device_;
  std::vector<VariableSet> variables_;
  std::list<FactorTable> tables_;
  std::list<Prior> priors_;
  alidade_factor_set next_set_ = 0;
};

}  // namespace alidade::host
