// What a back end does to move, check and order data. Every pointer is to the device's memory,
// except those marked as reports, which the host can read once the device has been waited for.
#pragma once

#include <cstdint>
#include <limits>
#include <variant>

#include <alidade/array.h>
#include <alidade/kernel/grouping.hpp>

namespace alidade::host {

struct StridedMatrix {
  void* data;
  alidade_element_type type;
  std::int64_t element_size;
  std::int64_t rows, columns;
  std::int64_t row_stride, column_stride;  // bytes

  static StridedMatrix packed(void* data, alidade_element_type type, std::int64_t element_size,
                              std::int64_t rows, std::int64_t columns) {
    return {data, type, element_size, rows, columns, columns * element_size, element_size};
  }
  [[nodiscard]] StridedMatrix packed_at(void* memory) const {
    return packed(memory, type, element_size, rows, columns);
  }
  [[nodiscard]] bool is_packed() const {
    return (columns == 1 || column_stride == element_size) &&
           (rows <= 1 || row_stride == columns * element_size);
  }
  [[nodiscard]] std::int64_t bytes() const { return rows * columns * element_size; }
  [[nodiscard]] ALIDADE_FN char* at(std::int64_t row, std::int64_t column) const {
    return static_cast<char*>(data) + row * row_stride + column * column_stride;
  }
};

/// The types are equal, or are float32 and float64.
struct CopyMatrix {
  StridedMatrix from, to;
};

/// The lowest of the indices that a search found.
struct Lowest {
  static constexpr std::int32_t kNone = std::numeric_limits<std::int32_t>::max();
  std::int32_t index = kNone;

  ALIDADE_FN Lowest operator+(const Lowest& other) const {
    return index < other.index ? *this : other;
  }
};

struct IndexFaults {
  Lowest out_of_range, out_of_order;

  ALIDADE_FN IndexFaults operator+(const IndexFaults& other) const {
    return {out_of_range + other.out_of_range, out_of_order + other.out_of_order};
  }
};

/// Checks a column of integers against `limit`, and copies it unless it is at `to` already.
struct ImportIndices {
  StridedMatrix from;
  std::int32_t limit;
  std::int32_t* to;
  IndexFaults* report;
};

/// Like kernel::Grouping, for keys that are sorted already.
struct FindStarts {
  const std::int32_t* sorted_keys;
  std::int32_t count, key_count;
  std::int32_t* starts;
};

/// to[i] = first + i
struct Number {
  std::int32_t first, count;
  std::int32_t* to;
};

/// to[i] = from[order[i]]
struct Permute {
  const std::int32_t* order;
  std::int32_t count, record_bytes;
  const void* from;
  void* to;
};

/// Segments of a list, cut at each multiple of `length` so that work is even however long they are.
/// Segment s has the pieces from first(s) to below first(s + 1); the last may be empty.
/// Pieces past the last segment's are spare, and have `segment_count` for their segment.
struct Pieces {
  const std::int32_t* starts;
  std::int32_t segment_count, length;
  std::int64_t count;
  std::int32_t* segment_of;

  [[nodiscard]] ALIDADE_FN std::int64_t first(std::int64_t segment) const {
    return starts[segment] / length + segment;
  }
};

/// Fills `segment_of`.
struct FindPieces {
  Pieces pieces;
};

/// All pairs of a left and a right factor on the same eliminated variable. Where `left_tracks` is
/// null nothing is eliminated, and each factor pairs with itself alone.
struct Pairing {
  std::int32_t left_count;
  const std::int32_t* left_tracks;
  const std::int32_t* right_starts;
};

struct CountPairs {
  Pairing pairing;
  std::int64_t* report;
};

/// A pair's key is left variable * right_variables + right variable. With `lower_only`, pairs above
/// the diagonal get `unused_key`.
struct ListPairs {
  Pairing pairing;
  const std::int32_t *left_index, *right_index;
  std::int32_t right_variables, unused_key;
  bool lower_only;
  std::int32_t *left, *right, *keys;
};

struct SumSquares {
  const double* values;
  std::int64_t count;
  double* report;
};

/// Finds the first row with a value that is not finite, by its number in `origin` if that is given.
struct FindNonFinite {
  StridedMatrix values;
  const std::int32_t* origin;
  Lowest* report;
};

using DataOperation =
    std::variant<CopyMatrix, ImportIndices, kernel::Grouping, FindStarts, Number, Permute,
                 FindPieces, CountPairs, ListPairs, SumSquares, FindNonFinite>;

}  // namespace alidade::host
