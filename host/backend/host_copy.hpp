// Copies between a caller's strided host matrix and packed memory.
#pragma once

#include <cstdint>
#include <cstring>

#include "host/backend/data_operations.hpp"

namespace alidade::host {

/// Calls `copy(place, offset, bytes)` for each run of the elements from `begin` to below `end`,
/// counted by rows, with its place in the matrix and its offset in bytes from the first.
template <class Copy>
void for_each_run(const StridedMatrix& matrix, std::int64_t begin, std::int64_t end,
                  const Copy& copy) {
  const std::int64_t size = matrix.element_size;
  if (matrix.is_packed()) {
    copy(matrix.at(0, 0) + begin * size, 0, (end - begin) * size);
    return;
  }
  // Inlined with a constant size, each copy is one move.
  const auto by_element = [&, view = matrix](std::int64_t bytes) __attribute__((always_inline)) {
    if (view.columns == 1) {
      for (std::int64_t i = begin; i < end; ++i) copy(view.at(i, 0), (i - begin) * bytes, bytes);
      return;
    }
    std::int64_t row = begin / view.columns;
    std::int64_t column = begin % view.columns;
    for (std::int64_t i = begin; i < end; ++i) {
      copy(view.at(row, column), (i - begin) * bytes, bytes);
      if (++column == view.columns) {
        column = 0;
        ++row;
      }
    }
  };
  if (size == 4) {
    by_element(4);
  } else if (size == 8) {
    by_element(8);
  } else {
    by_element(size);
  }
}

inline void pack(const StridedMatrix& from, std::int64_t begin, std::int64_t end, char* to) {
  for_each_run(from, begin, end, [to](const char* place, std::int64_t offset, std::int64_t bytes) {
    std::memcpy(to + offset, place, bytes);
  });
}

inline void unpack(const char* from, std::int64_t begin, std::int64_t end,
                   const StridedMatrix& to) {
  for_each_run(to, begin, end, [from](char* place, std::int64_t offset, std::int64_t bytes) {
    std::memcpy(place, from + offset, bytes);
  });
}

}  // namespace alidade::host
