// Matrices wherever they are, and bringing them to where kernels can read them.
#pragma once

#include <cstdint>
#include <vector>

#include "host/backend/device.hpp"

namespace alidade::host {

/// Descriptors and masks are read by so many bytes.
constexpr std::int64_t kRowAlignment = 16;

constexpr std::int64_t aligned(std::int64_t bytes) {
  return (bytes + kRowAlignment - 1) / kRowAlignment * kRowAlignment;
}

struct Source {
  enum class Content : std::uint8_t { kRows, kKeypoints };

  StridedMatrix matrix{};
  Content content = Content::kRows;
  bool on_host = true;
  bool padded = false;  ///< Whether its rows are known to be filled with zeros.

  /// Its layout once it is shipped.
  [[nodiscard]] std::int64_t pitch() const;
  [[nodiscard]] std::int64_t bytes() const { return aligned(matrix.rows * pitch()); }
  [[nodiscard]] Source shipped_to(char* place, bool place_on_host) const;
  /// Whether kernels can use it as it is.
  [[nodiscard]] bool is_ready(const Device& device) const;
};

/// Sources that go into one block, in the order of adding.
class Shipment {
 public:
  void clear();
  /// Returns its offset in the block.
  std::int64_t add(const Source& source);
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  /// To device memory that no queued work uses. Sources on the device are read by queued work.
  void send(Device& device, char* block) const;
  /// To host memory, at once.
  void keep_on_host(Device& device, char* block) const;

 private:
  std::vector<Parcel> from_host_, from_device_;
  std::int64_t bytes_ = 0;
};

}  // namespace alidade::host
