#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <alidade/cloud.h>

#include "host/backend/device.hpp"

namespace alidade::host {

inline constexpr std::array kPositionNames{"x", "y", "z"};

struct PointField {
  std::string name;
  StridedMatrix matrix;
  Buffer<char> memory;  ///< Empty if the values are the caller's, or in another field's.
  bool in_reach = true;
};

/// A cloud's fields. Filled again, it reuses its names' and lists' memory.
class PointFields {
 public:
  /// Takes a caller's cloud, checked. What kernels cannot reach is uploaded.
  void read(Device& device, const alidade_cloud_view& cloud, bool positions_only = false);
  /// Reads a caller's x, y and z, and calls `use` with a view of them that kernels can reach. When
  /// it returns or throws, the device is done with the caller's arrays.
  template <class Use>
  void borrow_positions(Device& device, const alidade_cloud_view& cloud, const Use& use) {
    try {
      read(device, cloud, true);
      use(view_for_plugins(device));
    } catch (...) {
      clear();
      device.wait();
      throw;
    }
    clear();
    device.wait();
  }
  void clear();
  PointField& add(std::string_view name, const StridedMatrix& matrix, Buffer<char> memory = {});

  [[nodiscard]] std::span<PointField> all() { return {fields_.data(), count_}; }
  /// Null if there is none.
  [[nodiscard]] PointField* find(std::string_view name);

  /// Until the next change. A field of one column has the rank given.
  const alidade_cloud_view& view(std::int64_t points, alidade_device_kind kind, std::int32_t index,
                                 std::int64_t least_rank);
  /// Of all the rows of fields that are in reach, of which there is at least one.
  const alidade_cloud_view& view_for_plugins(const Device& device) {
    return view(fields_[0].matrix.rows, device.facts().kind, device.facts().index, 2);
  }

 private:
  void check_positions(const alidade_cloud_view& cloud);
  void upload_structs(Device& device);

  std::vector<PointField> fields_;
  std::size_t count_ = 0;
  std::vector<alidade_array> arrays_;
  std::vector<alidade_named_array> named_;
  alidade_cloud_view view_{};
};

}  // namespace alidade::host
