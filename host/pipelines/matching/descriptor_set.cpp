#include "host/pipelines/matching/descriptor_set.hpp"

#include <alidade/graph.h>

#include "host/arguments.hpp"

namespace alidade::host {
namespace {

Source read_descriptors(Device& device, const alidade_array* arrays, std::int32_t index) {
  const Argument given = read_array(device, arrays, index, "descriptors");
  const StridedMatrix& matrix = given.matrix;
  if (matrix.rows == 0) return {};
  if (sized_element(arrays, index, "descriptors").rank != 2) {
    refuse("descriptors[{}] has rank 1; it must be a matrix with a descriptor in each row", index);
  }
  if (matrix.columns < 1 || matrix.columns > ALIDADE_MAX_DESCRIPTOR_BYTES / matrix.element_size) {
    refuse("descriptors[{}] has rows of {} {}; a descriptor has from 1 to {} bytes", index,
           matrix.columns, alidade_element_name(matrix.type), int{ALIDADE_MAX_DESCRIPTOR_BYTES});
  }
  return {matrix, Source::Content::kRows, given.on_host};
}

Source read_keypoints(Device& device, const alidade_array* arrays, std::int32_t index,
                      std::int64_t rows) {
  const Argument given = read_array(device, arrays, index, "keypoints");
  const StridedMatrix& matrix = given.matrix;
  if (matrix.rows == 0) return {};
  if (matrix.rows != rows || matrix.columns != 2 ||
      (matrix.type != ALIDADE_FLOAT32 && matrix.type != ALIDADE_FLOAT64)) {
    refuse("keypoints[{}] is {} x {} {}; for its descriptors it must be {} x 2 float32 or float64",
           index, matrix.rows, matrix.columns, alidade_element_name(matrix.type), rows);
  }
  return {matrix, Source::Content::kKeypoints, given.on_host};
}

}  // namespace

Argument read_array(Device& device, const alidade_array* arrays, std::int32_t index,
                    const char* name) {
  return read_argument(device, &sized_element(arrays, index, name),
                       [&] { return fmt::format("{}[{}]", name, index); });
}

void read_sets(Device& device, std::int32_t count, const alidade_array* descriptors,
               const alidade_array* keypoints, std::vector<DescriptorSet>& sets) {
  check_range(count, 0, ALIDADE_MAX_COUNT, "the number of sets");
  sets.clear();
  for (std::int32_t i = 0; i < count; ++i) {
    DescriptorSet& set = sets.emplace_back();
    set.descriptors = read_descriptors(device, descriptors, i);
    if (keypoints != nullptr) set.keypoints = read_keypoints(device, keypoints, i, set.rows());
  }
}

}  // namespace alidade::host
