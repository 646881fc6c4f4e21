#pragma once

#include <cstdint>

namespace alidade::host {

/// A square matrix in compressed rows, on the device.
struct SparseMatrix {
  std::int32_t size, entries;
  const std::int32_t *starts, *columns;
  const double* values;
};

}  // namespace alidade::host
