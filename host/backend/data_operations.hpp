// What a back end does to move, check and order data. Every pointer is to the device's memory,
// except those marked as reports, which the host can read once the device has been waited for.
#pragma once

#include <cstdint>
#include <limits>
#include <variant>

#include <alidade/array.h>
#include <alidade/element_type.hpp>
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

template <class T>
StridedMatrix matrix_of(const T* values, std::int64_t rows, std::int64_t columns) {
  return StridedMatrix::packed(const_cast<T*>(values), element_type_of<T>(), sizeof(T), rows,
                               columns);
}

/// Takes i to rows[i] - base, or without rows to itself.
struct RowMap {
  const std::int32_t* rows = nullptr;
  std::int32_t base = 0;

  ALIDADE_FN std::int64_t operator()(std::int64_t i) const {
    return rows != nullptr ? rows[i] - base : i;
  }
};

/// Copies `from.rows` rows, each between the places that the maps give it, unless the second is
/// negative. The types are equal, or are float32 and float64.
struct CopyMatrix {
  StridedMatrix from, to;
  RowMap from_rows{}, to_rows{};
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
  const std::uint8_t* removed;  ///< Flags for indices below it that are out of range too, or null.
  std::int32_t* to;
  IndexFaults* report;
};

/// Like kernel::Grouping, for keys that are sorted already and count from `first_key`.
struct FindStarts {
  const std::int32_t* sorted_keys;
  std::int32_t count, first_key, key_count;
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
  const std::int32_t* left_tracks;
  std::int32_t first_track;
  const std::int32_t* right_starts;
  /// The kept variables, which give a pair its row and column of blocks.
  const std::int32_t *left_index, *right_index;
  bool lower_only;  ///< Leaves out the pairs above the diagonal.
};

/// Counts the pairs quickly, those above the diagonal too.
struct BoundPairs {
  std::int32_t count;  ///< Of left factors, here and below.
  Pairing pairing;
  std::int64_t* report;
};

/// Flags the blocks in the middle row of each `row_step`.
struct SampleBlocks {
  std::int32_t count;
  Pairing pairing;
  std::int32_t row_step, columns;
  std::uint8_t* flags;
};

struct CountFlags {
  std::int64_t count;
  const std::uint8_t* flags;
  std::int64_t* report;
};

struct CountPairs {
  std::int32_t count;
  Pairing pairing;
  std::int32_t* counts;  ///< Out: of each left factor.
  std::int64_t* report;
};

/// Replaces each value by the sum of those before it.
struct SumBefore {
  std::int32_t count;
  std::int32_t* values;
};

struct ListPairs {
  std::int32_t count;
  Pairing pairing;
  const std::int32_t* offsets;
  std::int32_t *left, *right, *columns;
};

/// Pairs of factors in order of their blocks.
struct SortedPairs {
  const std::int32_t *left, *right, *left_index, *right_index;
};

struct CountBlocks {
  std::int32_t count;  ///< Of pairs, here and below.
  SortedPairs pairs;
  std::int32_t* heads;  ///< Out: 1 for the first pair of each block.
  std::int64_t* report;
};

struct ListBlocks {
  std::int32_t count, block_count;
  SortedPairs pairs;
  const std::int32_t* offsets;
  std::int32_t* starts;
  std::int32_t* variables;  ///< Each block's row and column.
};

struct SumSquares {
  const double* values;
  std::int64_t count;
  double* report;
};

/// Of the factors that are not `marked`, with `rows` values each.
struct SumUnmarkedSquares {
  std::int64_t count;
  std::int32_t rows;
  const double* values;
  const std::int32_t* marked;
  double* report;
};

/// Finds the first row with a value that is not finite, by its number in `origin` if that is given.
struct FindNonFinite {
  StridedMatrix values;
  const std::int32_t* origin;
  std::int32_t first;  ///< The first row's number otherwise.
  Lowest* report;
};

using DataOperation =
    std::variant<CopyMatrix, ImportIndices, kernel::Grouping, FindStarts, Number, Permute,
                 FindPieces, BoundPairs, SampleBlocks, CountFlags, CountPairs, SumBefore, ListPairs,
                 CountBlocks, ListBlocks, SumSquares, SumUnmarkedSquares, FindNonFinite>;

}  // namespace alidade::host
