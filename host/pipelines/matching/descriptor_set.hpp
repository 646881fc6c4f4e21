#pragma once

#include <cstdint>
#include <vector>

#include "host/graph/arrays.hpp"
#include "host/pipelines/matching/shipment.hpp"

namespace alidade::host {

struct DescriptorSet {
  Source descriptors;
  Source keypoints;  ///< Without rows if there are none.

  [[nodiscard]] std::int32_t rows() const {
    return static_cast<std::int32_t>(descriptors.matrix.rows);
  }
};

/// Element `index` of a caller's array of arrays, checked.
Argument read_array(Device& device, const alidade_array* arrays, std::int32_t index,
                    const char* name);

/// Replaces `sets` by a caller's, checked. `keypoints` may be null.
void read_sets(Device& device, std::int32_t count, const alidade_array* descriptors,
               const alidade_array* keypoints, std::vector<DescriptorSet>& sets);

}  // namespace alidade::host
