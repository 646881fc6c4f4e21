#include "host/pipelines/reduction/layout.hpp"

#include <algorithm>
#include <span>

#include "host/arguments.hpp"
#include "host/graph/array_place.hpp"

namespace alidade::host {
namespace {

/// Leaves room to count bytes, and to step past the end.
constexpr std::int64_t kMostElements = std::int64_t{1} << 58;

}  // namespace

void check_array(Device& device, const alidade_array& array, std::string_view name) {
  const std::int64_t size = alidade_element_size(array.type);
  if (size == 0) refuse("{}.type is {}, which is no element type", name, array.type);
  if (array.rank < 0 || array.rank > ALIDADE_MAX_RANK) {
    refuse("{} has rank {}; it must be from 0 to {}", name, array.rank, int{ALIDADE_MAX_RANK});
  }
  std::int64_t room = 1;
  auto offsets = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(array.data));
  for (std::int64_t axis = 0; axis < array.rank; ++axis) {
    const std::int64_t extent = array.shape[axis];
    if (extent < 0 || __builtin_mul_overflow(room, std::max<std::int64_t>(extent, 1), &room) ||
        room > kMostElements) {
      refuse("{} is {}; an array has from 0 to 2^58 elements", name, describe(array));
    }
    if (extent > 1) offsets |= array.strides[axis];
  }
  if (is_empty(array)) return;
  check_place(device, array, name);
  if (offsets % size != 0) {
    refuse("the address and strides of {} ({}) must be multiples of its elements' {} bytes", name,
           fmt::join(std::span(array.strides, array.rank), ", "), size);
  }
}

std::string describe(const alidade_array& array) {
  return fmt::format("{} of the shape ({})", alidade_element_name(array.type),
                     fmt::join(std::span(array.shape, array.rank), ", "));
}

std::int64_t count_elements(const alidade_array& array, std::int64_t first, std::int64_t end) {
  std::int64_t count = 1;
  for (std::int64_t axis = first; axis < end; ++axis) count *= array.shape[axis];
  return count;
}

alidade_array spread_mask(const alidade_array& mask, const alidade_array& array) {
  bool fits =
      mask.type == ALIDADE_UINT8 && (mask.rank == array.rank || mask.rank == array.rank - 1);
  alidade_array spread = mask;
  spread.rank = array.rank;
  for (std::int64_t axis = 0; axis < array.rank; ++axis) {
    if (axis >= mask.rank || mask.shape[axis] == 1) {
      spread.strides[axis] = 0;
    } else if (mask.shape[axis] != array.shape[axis]) {
      fits = false;
    }
    spread.shape[axis] = array.shape[axis];
  }
  if (!fits) {
    refuse(
        "the mask is {} and a is {}; a mask is uint8 of a's shape, with or without its last axis",
        describe(mask), describe(array));
  }
  return spread;
}

alidade_layout layout_of(const alidade_array& array) {
  alidade_layout layout{array.data, 0, {1, 1, 1, 1}, {alidade_element_size(array.type)}};
  for (std::int64_t axis = is_empty(array) ? -1 : array.rank - 1; axis >= 0; --axis) {
    if (array.shape[axis] == 1) continue;
    const std::int64_t last = layout.rank - 1;
    if (last >= 0 && array.strides[axis] == layout.extents[last] * layout.strides[last]) {
      layout.extents[last] *= array.shape[axis];
    } else {
      layout.extents[layout.rank] = array.shape[axis];
      layout.strides[layout.rank++] = array.strides[axis];
    }
  }
  layout.rank = std::max<std::int64_t>(layout.rank, 1);
  return layout;
}

}  // namespace alidade::host
