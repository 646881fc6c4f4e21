#pragma once

#include <cstdint>

#include <alidade/portable.hpp>

namespace alidade::host {

/// Where a block lies in a matrix.
struct Place {
  std::int64_t offset;
  std::int32_t row_step, column_step;
};

ALIDADE_FN std::int64_t entry_at(const Place& place, std::int64_t row, std::int64_t column) {
  return place.offset + row * place.row_step + column * place.column_step;
}

}  // namespace alidade::host
