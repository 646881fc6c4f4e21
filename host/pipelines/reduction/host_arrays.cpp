#include "host/pipelines/reduction/host_arrays.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace alidade::host {
namespace {

/// Of a parcel, and of the kernels' widest loads.
constexpr std::int64_t kAlignment = 16;

std::int64_t aligned(std::int64_t bytes) {
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

}  // namespace

void HostArrays::clear() {
  parcels_.clear();
  placed_.clear();
  bytes_ = 0;
}

std::int64_t HostArrays::append(const StridedMatrix& matrix) {
  const std::int64_t offset = bytes_;
  parcels_.push_back({matrix, offset, matrix.columns * matrix.element_size, false});
  bytes_ = aligned(parcels_.back().end());
  return offset;
}

void HostArrays::add(alidade_layout& layout, std::int64_t element_size) {
  std::int64_t before = 0, span = element_size, packed = element_size;
  for (std::int64_t axis = 0; axis < layout.rank; ++axis) {
    const std::int64_t reach = (layout.extents[axis] - 1) * layout.strides[axis];
    if (reach < 0) before -= reach;
    if (reach != 0) packed *= layout.extents[axis];
    span += std::abs(reach);
  }
  if (span > packed) return add_packed(layout, element_size);
  char* first = const_cast<char*>(static_cast<const char*>(layout.data)) - before;
  placed_.push_back(
      {&layout, append(StridedMatrix::packed(first, ALIDADE_UINT8, 1, 1, span)) + before});
}

/// The two innermost axes that move make a matrix, and each index of the others has a parcel.
void HostArrays::add_packed(alidade_layout& layout, std::int64_t element_size) {
  std::array<std::int64_t, ALIDADE_MAX_RANK> extents{1, 1, 1, 1}, strides{};
  std::int64_t packed_stride = element_size;
  for (std::int64_t axis = 0, moving = 0; axis < layout.rank; ++axis) {
    if (layout.strides[axis] == 0) continue;
    extents[moving] = layout.extents[axis];
    strides[moving] = std::exchange(layout.strides[axis], packed_stride);
    packed_stride *= layout.extents[axis];
    if (++moving == 2) packed_stride = aligned(packed_stride);
  }
  placed_.push_back({&layout, bytes_});
  char* data = const_cast<char*>(static_cast<const char*>(layout.data));
  for (std::int64_t i = 0; i < extents[3]; ++i) {
    for (std::int64_t j = 0; j < extents[2]; ++j) {
      append({data + i * strides[3] + j * strides[2], ALIDADE_UINT8, element_size, extents[1],
              extents[0], strides[1], strides[0]});
    }
  }
}

Buffer<char> HostArrays::send(Device& device) {
  if (parcels_.empty()) return {};
  Buffer<char> block = device.allocate<char>(bytes_);
  device.wait();
  device.upload(parcels_, block.data());
  for (const Placed& placed : placed_) placed.layout->data = block.data() + placed.offset;
  return block;
}

}  // namespace alidade::host
