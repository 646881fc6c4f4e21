// For tests of what lies beneath the C API.
#pragma once

#include <span>
#include <vector>

#include "host/backend/device.hpp"

namespace alidade::test {

/// The device under test, current while this lasts.
struct BareDevice {
  explicit BareDevice(int threads = 0);

  template <class T>
  host::Buffer<T> upload(const std::vector<T>& values) {
    return device.upload(std::span(values));
  }
  template <class T>
  std::vector<T> download(const T* from, std::int64_t count) {
    std::vector<T> values(count);
    device.download(from, bytes_of(values));
    return values;
  }
  template <class T>
  static host::StridedMatrix bytes_of(std::vector<T>& values) {
    return host::StridedMatrix::packed(values.data(), ALIDADE_UINT8, sizeof(T), std::ssize(values),
                                       1);
  }

  host::Device device;
  host::DeviceScope scope{device.backend()};
};

}  // namespace alidade::test
