#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include <alidade/graph.h>

#include "host/backend/device.hpp"
#include "host/loader/plugin.hpp"

namespace alidade::host {

struct VariableSet {
  std::int32_t count, size;
  Buffer<double> values;

  [[nodiscard]] std::int64_t coordinates() const { return std::int64_t{count} * size; }
};

struct FactorSlot {
  alidade_variable_set set;
  Buffer<std::int32_t> index;
  bool ascending;
};

struct FactorSet {
  const FactorType* type;
  std::int32_t count;
  std::vector<FactorSlot> slots;
  Buffer<char> constants;
  /// Each factor's row as it was added; null while they are still in that order.
  Buffer<std::int32_t> origin;

  [[nodiscard]] std::int32_t rows() const { return type->shape.residual_size; }
};

/// Variable sets and factor sets on one device. A call that fails changes nothing.
class Graph {
 public:
  explicit Graph(Device& device) : device_(&device) {}

  alidade_variable_set add_variables(std::string_view type, const alidade_array* values);
  alidade_factor_set add_factors(const FactorType& type, const alidade_factor_batch& batch);
  void read_variables(alidade_variable_set set, const alidade_array* values);
  void write_variables(alidade_variable_set set, const alidade_array* values);

  /// Puts a set's factors in order of their variable in `slot`, and returns where each variable's
  /// begin. They are moved, not copied: a second copy would be a sixth of a large problem's memory.
  Buffer<std::int32_t> sort_factors(alidade_factor_set set, int slot);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] std::vector<VariableSet>& variables() { return variables_; }
  [[nodiscard]] const std::vector<FactorSet>& factors() const { return factors_; }

 private:
  VariableSet& variable_set(alidade_variable_set set, std::string_view name);
  Buffer<char> copy_constants(const FactorType& type, const alidade_factor_batch& batch,
                              std::int64_t count);

  Device* device_;
  std::vector<VariableSet> variables_;
  std::vector<FactorSet> factors_;
};

}  // namespace alidade::host
