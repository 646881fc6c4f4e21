#include "tests/support/grid.hpp"

#include <cstring>

namespace alidade::test {
namespace {

/// Not zero as an integer, and NaN as a float.
constexpr std::uint8_t kFiller = 0xff;

/// In elements.
struct Steps {
  std::int64_t start, row, column;
};

Steps steps_of(Layout layout, std::int64_t rows, std::int64_t columns) {
  switch (layout) {
    case Layout::kPitched:
      return {0, (columns + 15) / 16 * 16, 1};
    case Layout::kShifted:
      return {1, columns, 1};
    case Layout::kSparse:
      return {0, 4 * columns + 1, 2};
    case Layout::kByColumns:
      return {0, 1, rows};
    case Layout::kUpsideDown:
      return {(rows - 1) * columns, -columns, 1};
    case Layout::kMirrored:
      return {columns - 1, columns, -1};
    default:
      return {0, columns, 1};
  }
}

void store(double value, alidade_element_type type, std::int64_t size, void* to) {
  if (type == ALIDADE_FLOAT64) {
    std::memcpy(to, &value, sizeof value);
  } else if (type == ALIDADE_FLOAT32) {
    const auto rounded = static_cast<float>(value);
    std::memcpy(to, &rounded, sizeof rounded);
  } else {
    const auto whole = static_cast<std::int64_t>(value);
    std::memcpy(to, &whole, size);
  }
}

}  // namespace

alidade_array ArrayStore::add(const Grid& grid, Layout layout, const Upload& upload) {
  alidade_array array = alidade_matrix(nullptr, grid.type, grid.rows, grid.columns);
  if (grid.values.empty()) return array;
  const std::int64_t size = alidade_element_size(grid.type);
  const Steps steps = steps_of(layout, grid.rows, grid.columns);
  const std::int64_t last = steps.start + (grid.rows - 1) * std::max<std::int64_t>(steps.row, 0) +
                            (grid.columns - 1) * std::max<std::int64_t>(steps.column, 0);
  auto& bytes = buffers_.emplace_back((last + 1) * size, kFiller);
  for (int i = 0; i < grid.rows; ++i) {
    for (int j = 0; j < grid.columns; ++j) {
      store(grid.row(i)[j], grid.type, size,
            &bytes[(steps.start + i * steps.row + j * steps.column) * size]);
    }
  }
  array.data =
      static_cast<std::uint8_t*>(upload ? upload(bytes) : bytes.data()) + steps.start * size;
  array.device = upload ? ALIDADE_CUDA : ALIDADE_CPU;
  array.strides[0] = steps.row * size;
  array.strides[1] = steps.column * size;
  return array;
}

}  // namespace alidade::test
