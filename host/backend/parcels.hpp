// Gathers many strided matrices into one block of padded rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include "host/backend/data_operations.hpp"

namespace alidade::host {

/// A matrix and its place in the block, where its rows are `pitch` bytes apart and filled with
/// zeros. Both are multiples of an element's size.
struct Parcel {
  StridedMatrix from;
  std::int64_t offset, pitch;
  bool narrows;  ///< Whether its float64 become float32.

  [[nodiscard]] ALIDADE_FN std::int64_t element_size() const {
    return narrows ? std::int64_t{sizeof(float)} : from.element_size;
  }
  [[nodiscard]] ALIDADE_FN std::int64_t end() const { return offset + from.rows * pitch; }

  /// Writes the bytes of a padded row from `begin` to below `end`.
  ALIDADE_FN void pack_row(std::int64_t row, std::int64_t begin, std::int64_t end, char* to) const {
    const std::int64_t size = element_size();
    const std::int64_t whole = from.columns * size;
    const std::int64_t filled = whole < begin ? begin : whole < end ? whole : end;
    memset(to + (filled - begin), 0, end - filled);
    if (filled == begin) return;
    if (!narrows && from.column_stride == size) {
      memcpy(to, from.at(row, 0) + begin, filled - begin);
      return;
    }
    const char* element = from.at(row, begin / size);
    for (char* last = to + (filled - begin); to < last; to += size, element += from.column_stride) {
      if (narrows) {
        *reinterpret_cast<float*>(to) =
            static_cast<float>(*reinterpret_cast<const double*>(element));
      } else if (size == 1) {
        *to = *element;
      } else {
        memcpy(to, element, size);
      }
    }
  }
};

/// Writes the block's bytes from `begin` to below `end`, which are multiples of 16. The parcels are
/// on the host and in order. `copy(to, from, bytes)` moves the long runs.
template <class Copy>
void pack_parcels(std::span<const Parcel> parcels, std::int64_t begin, std::int64_t end, char* to,
                  const Copy& copy) {
  for (auto parcel = std::ranges::upper_bound(parcels, begin, {}, &Parcel::end);
       parcel != parcels.end() && parcel->offset < end; ++parcel) {
    const StridedMatrix& from = parcel->from;
    const std::int64_t pitch = parcel->pitch;
    const std::int64_t first = std::max(begin, parcel->offset) - parcel->offset;
    const std::int64_t last = std::min(end, parcel->end()) - parcel->offset;
    const auto place = [&](std::int64_t byte) { return to + (parcel->offset + byte - begin); };
    if (!parcel->narrows && from.is_packed() && pitch == from.columns * from.element_size) {
      copy(place(first), from.at(0, 0) + first, last - first);
      continue;
    }
    for (std::int64_t row = first / pitch; row * pitch < last; ++row) {
      const std::int64_t start = std::max(first, row * pitch);
      parcel->pack_row(row, start - row * pitch, std::min(last - row * pitch, pitch), place(start));
    }
  }
}

}  // namespace alidade::host
