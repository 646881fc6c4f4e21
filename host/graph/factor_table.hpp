#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/graph/factor_set.hpp"
#include "host/graph/table_shape.hpp"

namespace alidade::host {

class FactorTable;

/// Some of a table's factors, side by side. It lasts until the table's factors move.
struct FactorRange {
  FactorTable* table;
  std::int32_t count;
  std::array<const std::int32_t*, ALIDADE_MAX_SLOTS> indices;
  const char* constants;
  Numbering numbering;

  [[nodiscard]] const TableShape& shape() const;
  [[nodiscard]] std::int64_t residual_count() const { return std::int64_t{count} * shape().rows; }
  [[nodiscard]] Weighing weighing(std::int32_t level, bool uses_information = true) const;
};

/// Factors' variables, constants and numbers.
struct FactorArrays {
  std::vector<Buffer<std::int32_t>> indices;
  Buffer<char> constants;
  Buffer<std::int32_t> origin;  ///< Each one's number in its table; null while they are in order.
  mutable Buffer<std::int32_t> set_of;
};

/// A range that has been copied out of its table.
struct Selection {
  FactorArrays arrays;
  FactorRange range;
};

/// All the factors of one shape. However many sets they came in, the solver sees one table, so a
/// caller may add a set for each image. They are numbered set after set. A call that fails changes
/// nothing.
class FactorTable {
 public:
  /// A table without some of its factors, ready to be put in place without failing.
  struct Remainder {
    FactorArrays arrays;
    std::int32_t count;
    std::vector<std::int32_t> firsts, counts;  ///< For each set; a first of -1 drops it.
  };

  FactorTable(Device& device, TableShape shape);

  void append(alidade_factor_set id, const Argument& variables, std::span<const VariableSet> sets,
              GivenConstants& given);
  void write_constants(alidade_factor_set id, GivenConstants& given);

  /// Puts the factors in order of their variable in `slot`. They are moved, not copied: a second
  /// copy would be a sixth of a large problem's memory.
  void sort(int slot, std::int32_t variable_count);

  [[nodiscard]] FactorRange range(std::int32_t first, std::int32_t count);
  [[nodiscard]] FactorRange all() { return range(0, count_); }
  [[nodiscard]] Selection select(const std::int32_t* places, std::int32_t count);
  [[nodiscard]] Selection select(alidade_factor_set id);
  /// Keeps the factors at these places, which ascend. The set `dropped` goes even if it was empty.
  [[nodiscard]] Remainder keeping(const std::int32_t* places, std::int32_t count,
                                  alidade_factor_set dropped);
  void become(Remainder remainder) noexcept;

  /// How the caller knows the factor of that number.
  [[nodiscard]] std::string name_factor(std::int32_t number) const;

  [[nodiscard]] const TableShape& shape() const { return shape_; }
  [[nodiscard]] const alidade_factor_shape& plugin_shape() const { return view_.shape; }
  [[nodiscard]] std::int32_t count() const { return count_; }
  [[nodiscard]] char* records() { return arrays_.constants.data(); }
  [[nodiscard]] std::int32_t next_number() const {
    return sets_.empty() ? 0 : sets_.back().first + sets_.back().count;
  }
  [[nodiscard]] const std::vector<FactorSet>& sets() const { return sets_; }
  /// Null if it is not here.
  [[nodiscard]] const FactorSet* find(alidade_factor_set id) const;
  FactorSet& change(alidade_factor_set id);
  const TableWeights& weights();

 private:
  /// The places of each set's factors.
  struct Members {
    Buffer<std::int32_t> places;
    std::vector<std::int32_t> starts;
  };

  template <class Move>
  [[nodiscard]] FactorArrays moved(const Move& move) const;
  [[nodiscard]] FactorArrays gathered(const std::int32_t* places, std::int32_t count) const;
  [[nodiscard]] FactorRange range_of(const FactorArrays& arrays, std::int32_t first,
                                     std::int32_t count, std::int32_t all);
  [[nodiscard]] Members members_of(const FactorRange& range) const;
  [[nodiscard]] std::span<const std::int32_t> places_of(alidade_factor_set id);
  [[nodiscard]] std::vector<char> shared_record(GivenConstants& given,
                                                const std::vector<char>& old) const;
  void replace(FactorArrays arrays, std::int64_t capacity) noexcept;

  Device* device_;
  TableShape shape_;
  FactorShape settled_;
  FactorShapeView view_;
  FactorArrays arrays_;
  std::int32_t count_ = 0;
  std::int64_t capacity_ = -1;
  std::vector<bool> ascending_;
  std::vector<FactorSet> sets_;
  std::optional<TableWeights> weights_;
  std::optional<Members> members_;
};

inline const TableShape& FactorRange::shape() const { return table->shape(); }

inline Weighing FactorRange::weighing(std::int32_t level, bool uses_information) const {
  return {count, shape().rows, numbering, table->weights().sets.data(), level, uses_information};
}

}  // namespace alidade::host
