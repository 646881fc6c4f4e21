// Callers' arrays: checking them, and moving them to and from the device.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <alidade/array.h>
#include <alidade/exception.hpp>

#include "host/backend/device.hpp"
#include "host/backend/host_copy.hpp"

namespace alidade::host {

/// A caller's matrix that has been checked. `name` is what messages call it.
struct Argument {
  Argument(Device& device, const alidade_array* array, std::string name);

  /// Lets a single row stand for so many, and a single column likewise if `columns` is given.
  void repeat(std::int64_t rows, std::int64_t columns = 1);
  void require_shape(std::int64_t rows, std::int64_t columns) const;
  /// Its elements must be of `type`, or both be float32 or float64.
  void require_convertible(alidade_element_type type) const;
  void require_indices() const;

  std::string name;
  StridedMatrix matrix;
  bool on_host;
};

/// Calls `name()`, which may allocate, only for the message of a fault.
template <class Name>
Argument read_argument(Device& device, const alidade_array* array, const Name& name) {
  try {
    return {device, array, ""};
  } catch (const Error&) {
    return {device, array, name()};
  }
}

/// Whether kernels can use memory where it is.
inline bool in_reach(const Device& device, bool on_host) {
  return !on_host || device.facts().kind == ALIDADE_CPU;
}

/// Copies to device memory with any layout, and is finished with the argument when it returns.
void copy_in(Device& device, const Argument& from, const StridedMatrix& to);
void copy_out(Device& device, const StridedMatrix& from, const Argument& to);

/// Copies to a caller's array, which must be of the same shape.
void write_out(Device& device, const StridedMatrix& from, const alidade_array* to,
               std::string name);
void fill_with_nan(Device& device, const StridedMatrix& doubles);

template <class T>
Buffer<T> upload_matrix(Device& device, const Argument& from) {
  from.require_convertible(element_type_of<T>());
  auto values = device.allocate<T>(from.matrix.rows * from.matrix.columns);
  copy_in(device, from, matrix_of(values.data(), from.matrix.rows, from.matrix.columns));
  return values;
}

/// The elements by rows, on the host.
template <class T>
std::vector<T> read_matrix(Device& device, const Argument& from) {
  const std::int64_t count = from.matrix.rows * from.matrix.columns;
  if (!from.on_host || from.matrix.type != element_type_of<T>()) {
    return device.download(upload_matrix<T>(device, from).data(), count);
  }
  std::vector<T> values(count);
  if (count > 0) pack(from.matrix, 0, count, reinterpret_cast<char*>(values.data()));
  return values;
}

/// One column of integers, on the host. Each must be below `limit`.
std::vector<std::int32_t> read_numbers(Device& device, const Argument& from, std::int64_t column,
                                       std::int32_t limit);
/// Likewise, of an array that has no other column.
std::vector<std::int32_t> read_numbers(Device& device, const alidade_array* from, std::string name,
                                       std::int32_t limit);

/// Copies one column of integers, each of which must be below `limit` and not `removed`. The check
/// is only queued, so that the next upload need not wait for it.
class IndexImport {
 public:
  IndexImport(Device& device, const Argument& from, std::int64_t column, std::int32_t limit,
              const std::uint8_t* removed, std::int32_t* to);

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
