// A factor type's constants: settling their sizes, and filling them from a caller's arrays.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "host/graph/arrays.hpp"
#include "host/loader/component.hpp"

namespace alidade::host {

/// A caller's array for each field of one record, where there is one.
using FieldArrays = std::vector<std::optional<Argument>>;

struct GivenConstants {
  GivenConstants(Device& device, const FactorType& type, const alidade_named_array* arrays,
                 std::int64_t count);

  /// Only shared fields that have defaults may be left out of a new set.
  void require_complete(const FactorType& type) const;

  FieldArrays own, shared;
};

/// A record whose dynamic fields have their arrays' widths, and places after the rest.
struct SettledRecord : Record {
  SettledRecord(const Record& declared, const FieldArrays& arrays);

  [[nodiscard]] bool is_like(const SettledRecord& other) const;
  /// Checks the arrays' types and shapes for `count` records, and repeats single rows.
  void fit(FieldArrays& arrays, std::int64_t count) const;
  /// Sets new records to the defaults wherever the arrays will not.
  void prepare(Device& device, const FieldArrays& arrays, char* records, std::int64_t count) const;
  void fill(Device& device, const FieldArrays& arrays, char* records, std::int64_t count) const;
  [[nodiscard]] StridedMatrix field_in(std::size_t field, char* records, std::int64_t count) const;

  std::int32_t declared_size;
};

}  // namespace alidade::host
