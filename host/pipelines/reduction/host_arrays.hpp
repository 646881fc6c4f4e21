#pragma once

#include <cstdint>
#include <vector>

#include <alidade/plugin/reduction.h>

#include "host/backend/device.hpp"

namespace alidade::host {

/// Brings a call's host arrays to the device in one upload. Views whose elements repeat or overlap
/// do not grow on the way.
class HostArrays {
 public:
  void clear();
  /// Changes a layout of host memory to that of its copy, whose address send() fills in.
  void add(alidade_layout& layout, std::int64_t element_size);
  /// Waits for queued work first, since that may still use the block that is returned.
  Buffer<char> send(Device& device);

 private:
  struct Placed {
    alidade_layout* layout;
    std::int64_t offset;
  };

  /// Returns its offset.
  std::int64_t append(const StridedMatrix& matrix);
  void add_packed(alidade_layout& layout, std::int64_t element_size);

  std::vector<Parcel> parcels_;
  std::vector<Placed> placed_;
  std::int64_t bytes_ = 0;
};

}  // namespace alidade::host
