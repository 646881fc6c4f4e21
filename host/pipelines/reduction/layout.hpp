// Callers' arrays of any rank, as reductions take them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <alidade/plugin/reduction.h>

#include "host/backend/device.hpp"

namespace alidade::host {

/// Checks an array on its own. `name` is what messages call it.
void check_array(Device& device, const alidade_array& array, std::string_view name);

/// Such as "float32 of the shape (2, 3)".
std::string describe(const alidade_array& array);

/// The product of the extents of the axes from `first` to below `end`.
std::int64_t count_elements(const alidade_array& array, std::int64_t first, std::int64_t end);
inline bool is_empty(const alidade_array& array) {
  return count_elements(array, 0, array.rank) == 0;
}

/// A mask with a byte for each element of `array`.
alidade_array spread_mask(const alidade_array& mask, const alidade_array& array);

alidade_layout layout_of(const alidade_array& array);

}  // namespace alidade::host
