#pragma once

#include <cstdint>

namespace alidade::host {

/// Entry (r, c) of a block is at offset + r * row_step + c * column_step.
struct Place {
  std::int64_t offset;
  std::int32_t row_step, column_step;
};

}  // namespace alidade::host
