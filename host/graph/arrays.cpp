#include "host/graph/arrays.hpp"

#include <cmath>
#include <tuple>
#include <utility>

#include <alidade/graph.h>

#include "host/arguments.hpp"
#include "host/graph/array_place.hpp"

namespace alidade::host {
namespace {

bool is_real(alidade_element_type type) {
  return type == ALIDADE_FLOAT32 || type == ALIDADE_FLOAT64;
}

std::string index_at(Device& device, const StridedMatrix& column, std::int64_t row) {
  const auto read = [&]<class T>(T value) {
    device.download(column.at(row, 0),
                    StridedMatrix::packed(&value, column.type, sizeof value, 1, 1));
    return std::to_string(value);
  };
  switch (column.type) {
    case ALIDADE_INT32:
      return read(std::int32_t{});
    case ALIDADE_UINT32:
      return read(std::uint32_t{});
    case ALIDADE_INT64:
      return read(std::int64_t{});
    default:
      return read(std::uint64_t{});
  }
}

}  // namespace

Argument::Argument(Device& device, const alidade_array* array, std::string argument_name)
    : name(std::move(argument_name)) {
  const alidade_array& given = sized(array, name);
  const std::int64_t size = alidade_element_size(given.type);
  if (size == 0) refuse("{}.type is {}, which is no element type", name, given.type);
  if (given.rank != 1 && given.rank != 2) {
    refuse("{} has rank {}; it must be a matrix or one column", name, given.rank);
  }
  const bool wide = given.rank == 2;
  matrix = {given.data,
            given.type,
            size,
            given.shape[0],
            wide ? given.shape[1] : 1,
            given.strides[0],
            wide ? given.strides[1] : size};
  on_host = given.device == ALIDADE_CPU;
  if (matrix.rows < 0 || matrix.rows > ALIDADE_MAX_COUNT || matrix.columns < 0) {
    refuse("{} has the shape {} x {}; a set holds from 0 to {} rows", name, matrix.rows,
           matrix.columns, int{ALIDADE_MAX_COUNT});
  }
  if (matrix.rows == 0 || matrix.columns == 0) return;
  check_place(device, given, name);
  if (reinterpret_cast<std::uintptr_t>(matrix.data) % size != 0 || matrix.row_stride % size != 0 ||
      matrix.column_stride % size != 0) {
    refuse("the address and strides of {} ({}, {}) must be multiples of its elements' {} bytes",
           name, matrix.row_stride, matrix.column_stride, size);
  }
}

void Argument::repeat(std::int64_t rows, std::int64_t columns) {
  if (matrix.rows == 1 && rows != 1) {
    matrix.rows = rows;
    matrix.row_stride = 0;
  }
  if (matrix.columns == 1 && columns != 1) {
    matrix.columns = columns;
    matrix.column_stride = 0;
  }
}

void Argument::require_shape(std::int64_t rows, std::int64_t columns) const {
  if (matrix.rows == rows && matrix.columns == columns) return;
  refuse("{} has the shape {} x {}; it must be {} x {}", name, matrix.rows, matrix.columns, rows,
         columns);
}

void Argument::require_convertible(alidade_element_type type) const {
  if (matrix.type == type || (is_real(matrix.type) && is_real(type))) return;
  refuse("{} holds {}; it must hold {}", name, alidade_element_name(matrix.type),
         is_real(type) ? "float64 or float32" : alidade_element_name(type));
}

void Argument::require_indices() const {
  if (matrix.type == ALIDADE_INT32 || matrix.type == ALIDADE_UINT32 ||
      matrix.type == ALIDADE_INT64 || matrix.type == ALIDADE_UINT64) {
    return;
  }
  refuse("{} holds {}; it must hold integers of 32 or 64 bits", name,
         alidade_element_name(matrix.type));
}

void copy_in(Device& device, const Argument& from, const StridedMatrix& to) {
  if (to.bytes() == 0) return;
  const bool repeats = from.matrix.row_stride == 0;
  if (from.on_host && from.matrix.type == to.type && to.is_packed() && !repeats) {
    device.upload(from.matrix, to.data);
  } else if (in_reach(device, from.on_host)) {
    device.run(CopyMatrix{from.matrix, to});
    device.wait();
  } else {
    StridedMatrix sent = from.matrix;
    if (repeats) sent.rows = 1;
    const auto staged = device.allocate<char>(sent.bytes());
    device.upload(sent, staged.data());
    sent = from.matrix.packed_at(staged.data());
    if (repeats) sent.row_stride = 0;
    device.run(CopyMatrix{sent, to});
  }
}

void copy_out(Device& device, const StridedMatrix& from, const Argument& to) {
  if (from.rows == 0) return;
  if ((to.matrix.rows > 1 && to.matrix.row_stride == 0) ||
      (to.matrix.columns > 1 && to.matrix.column_stride == 0)) {
    refuse("{} has a stride of 0, so it cannot be written to", to.name);
  }
  if (to.on_host && from.type == to.matrix.type && from.is_packed()) {
    device.download(from.data, to.matrix);
  } else if (in_reach(device, to.on_host)) {
    device.run(CopyMatrix{from, to.matrix});
    device.wait();
  } else {
    const auto staged = device.allocate<char>(to.matrix.bytes());
    device.run(CopyMatrix{from, to.matrix.packed_at(staged.data())});
    device.download(staged.data(), to.matrix);
  }
}

void write_out(Device& device, const StridedMatrix& from, const alidade_array* to,
               std::string name) {
  const Argument target(device, to, std::move(name));
  target.require_shape(from.rows, from.columns);
  target.require_convertible(from.type);
  copy_out(device, from, target);
}

void fill_with_nan(Device& device, const StridedMatrix& doubles) {
  const auto one = device.upload(std::vector<double>{NAN});
  StridedMatrix repeated = doubles.packed_at(one.data());
  repeated.row_stride = repeated.column_stride = 0;
  device.run(CopyMatrix{repeated, doubles});
}

std::vector<std::int32_t> read_numbers(Device& device, const Argument& from, std::int64_t column,
                                       std::int32_t limit) {
  const auto numbers = device.allocate<std::int32_t>(from.matrix.rows);
  const IndexImport import(device, from, column, limit, nullptr, numbers.data());
  device.wait();
  std::ignore = import.finish();
  return device.download(numbers.data(), from.matrix.rows);
}

std::vector<std::int32_t> read_numbers(Device& device, const alidade_array* from, std::string name,
                                       std::int32_t limit) {
  const Argument given(device, from, std::move(name));
  given.require_shape(given.matrix.rows, 1);
  return read_numbers(device, given, 0, limit);
}

IndexImport::IndexImport(Device& device, const Argument& from, std::int64_t column,
                         std::int32_t limit, const std::uint8_t* removed, std::int32_t* to)
    : device_(&device),
      name_(from.name),
      column_(column),
      report_(device.allocate_report<IndexFaults>(1)),
      job_{from.matrix, limit, removed, to, report_.data()} {
  StridedMatrix& indices = job_.from;
  from.require_indices();
  if (indices.rows > 0) indices.data = indices.at(0, column);
  indices.columns = 1;
  if (!in_reach(device, from.on_host)) {
    if (indices.element_size != sizeof *to) staged_ = device.allocate<char>(indices.bytes());
    void* place = staged_.data() != nullptr ? static_cast<void*>(staged_.data()) : to;
    device.upload(indices, place);
    indices = indices.packed_at(place);
  }
  device.run(job_);
}

bool IndexImport::finish() const {
  const IndexFaults faults = *report_.data();
  if (const std::int32_t row = faults.out_of_range.index; row != Lowest::kNone) {
    const std::string index = index_at(*device_, job_.from, row);
    const bool below = index.size() < 11 && index.front() != '-' && std::stoll(index) < job_.limit;
    refuse("{} has the index {} in row {}, column {}, but {}", name_, index, row, column_,
           below ? "that variable was removed"
                 : fmt::format("there are {} to choose from", job_.limit));
  }
  return faults.out_of_order.index == Lowest::kNone;
}

}  // namespace alidade::host
