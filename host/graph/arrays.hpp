// Callers' arrays: checking them, and moving them to and from the device.
#pragma once

#include <cstdint>
#include <string>

#include <alidade/array.h>

#include "host/backend/device.hpp"

namespace alidade::host {

/// A caller's matrix that has been checked. `name` is what messages call it.
struct Argument {
  Argument(Device& device, const alidade_array* array, std::string name);

  void require_shape(std::int64_t rows, std::int64_t columns) const;
  /// Its elements must be of `type`, or both be float32 or float64.
  void require_convertible(alidade_element_type type) const;

  std::string name;
  StridedMatrix matrix;
  bool on_host;
};

/// Copies to device memory with any layout, and is finished with the argument when it returns.
void copy_in(Device& device, const Argument& from, const StridedMatrix& to);
void copy_out(Device& device, const StridedMatrix& from, const Argument& to);

/// Copies one column of integers, each of which must be below `limit`. The check is only queued, so
/// that the next upload need not wait for it.
class IndexImport {
 public:
  IndexImport(Device& device, const Argument& from, std::int64_t column, std::int32_t limit,
              std::int32_t* to);

  /// Once the device has been waited for: throws for an index out of range, and returns whether the
  /// indices ascend.
  [[nodiscard]] bool finish() const;

 private:
  Device* device_;
  std::string name_;
  std::int64_t column_;
  Buffer<char> staged_;
  Buffer<IndexFaults> report_;
  ImportIndices job_;
};

}  // namespace alidade::host
