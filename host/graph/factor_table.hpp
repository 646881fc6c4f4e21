#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <alidade/factors.h>

#include "host/graph/arrays.hpp"
#include "host/loader/plugin.hpp"

namespace alidade::host {

struct FactorSlot {
  alidade_variable_set set;
  std::int32_t variable_count;
  Buffer<std::int32_t> index;
  bool ascending;
};

/// All the factors of one type on the same variable sets. However many batches they came in, the
/// solver sees one table, so a caller may add a batch for each image. A call that fails changes
/// nothing.
class FactorTable {
 public:
  FactorTable(Device& device, const FactorType& type, std::vector<FactorSlot> slots)
      : device_(&device), type_(&type), slots_(std::move(slots)) {}

  void append(alidade_factor_set set, const Argument& variables, const alidade_factor_batch& batch);

  /// Puts the factors in order of their variable in `slot`, and returns where each variable's
  /// begin. They are moved, not copied: a second copy would be a sixth of a large problem's memory.
  Buffer<std::int32_t> sort(int slot);

  /// How the caller knows the factor that was appended as number `number`.
  [[nodiscard]] std::string name_factor(std::int32_t number) const;

  [[nodiscard]] const FactorType& type() const { return *type_; }
  [[nodiscard]] std::int32_t count() const { return count_; }
  [[nodiscard]] std::int32_t rows() const { return type_->shape.rows; }
  [[nodiscard]] const std::vector<FactorSlot>& slots() const { return slots_; }
  [[nodiscard]] const void* constants() const { return constants_.data(); }
  /// Each factor's number as it was appended; null while they are still in that order.
  [[nodiscard]] const std::int32_t* origin() const { return origin_.data(); }

 private:
  struct Batch {
    alidade_factor_set set;
    std::int32_t first;
  };

  template <class Move>
  void move_arrays(const Move& move);
  void copy_constants(const alidade_factor_batch& batch, std::int64_t count);

  Device* device_;
  const FactorType* type_;
  std::vector<FactorSlot> slots_;
  Buffer<char> constants_;
  Buffer<std::int32_t> origin_;
  std::int32_t count_ = 0;
  std::int64_t capacity_ = -1;
  std::vector<Batch> batches_;
};

}  // namespace alidade::host
