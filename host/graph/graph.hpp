#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <alidade/graph.h>

#include "host/backend/device.hpp"
#include "host/graph/factor_table.hpp"

namespace alidade::host {

struct VariableSet {
  std::int32_t count, size;
  Buffer<double> values;

  [[nodiscard]] std::int64_t coordinates() const { return std::int64_t{count} * size; }
};

/// Variable sets and factor sets on one device. A call that fails changes nothing.
class Graph {
 public:
  explicit Graph(Device& device) : device_(&device) {}

  alidade_variable_set add_variables(std::string_view type, const alidade_array* values);
  alidade_factor_set add_factors(const FactorType& type, const alidade_factor_batch& batch);
  void read_variables(alidade_variable_set set, const alidade_array* values);
  void write_variables(alidade_variable_set set, const alidade_array* values);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] std::vector<VariableSet>& variables() { return variables_; }
  [[nodiscard]] std::vector<FactorTable>& factors() { return factors_; }

 private:
  VariableSet& variable_set(alidade_variable_set set, std::string_view name);
  FactorSlot make_slot(const FactorType& type, int slot, alidade_variable_set set);

  Device* device_;
  std::vector<VariableSet> variables_;
  std::vector<FactorTable> factors_;
  alidade_factor_set factor_set_count_ = 0;
};

}  // namespace alidade::host
