// Matrices of any element type, and the ways in which a caller's memory may hold them.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include <alidade/client.hpp>

namespace alidade::test {

/// Its values are stored by rows, and its type holds each of them exactly.
struct Grid {
  alidade_element_type type = ALIDADE_UINT8;
  int rows = 0, columns = 0;
  std::vector<double> values{};

  [[nodiscard]] const double* row(int index) const {
    return values.data() + std::ptrdiff_t{index} * columns;
  }
};

enum class Layout : std::uint8_t {
  kPacked,
  kPitched,  ///< Rows start at multiples of 16 bytes, but what lies between is not zero.
  kShifted,  ///< Starts one element past an aligned address.
  kSparse,   ///< Every other row and column.
  kByColumns,
  kUpsideDown,
  kMirrored,
  kCount
};

/// Owns the memory of arrays. Each ends with its last element, so a sanitizer sees reads past it.
class ArrayStore {
 public:
  /// Copies bytes to the device, and returns where they are.
  using Upload = std::function<void*(const std::vector<std::uint8_t>&)>;

  alidade_array add(const Grid& grid, Layout layout = Layout::kPacked, const Upload& upload = {});

 private:
  std::deque<std::vector<std::uint8_t>> buffers_;
};

}  // namespace alidade::test
