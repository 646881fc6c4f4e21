#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <alidade/cloud.h>

#include "host/backend/device.hpp"

namespace alidade::host {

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
  void read(Device& device, const alidade_cloud_view& cloud);
  void clear();
  PointField& add(std::string_view name, const StridedMatrix& matrix, Buffer<char> memory = {});

  [[nodiscard]] std::span<PointField> all() { return {fields_.data(), count_}; }
  /// Null if there is none.
  [[nodiscard]] PointField* find(std::string_view name);

  /// Until the next change. A field of one column has the rank given.
  const alidade_cloud_view& view(std::int64_t points, alidade_device_kind kind, std::int32_t index,
                                 std::int64_t least_rank);

 private:
  void check_positions();
  void upload_structs(Device& device);

  std::vector<PointField> fields_;
  std::size_t count_ = 0;
  std::vector<alidade_array> arrays_;
  std::vector<alidade_named_array> named_;
  alidade_cloud_view view_{};
};

}  // namespace alidade::host
