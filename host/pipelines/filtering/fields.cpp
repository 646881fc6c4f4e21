#include "host/pipelines/filtering/fields.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include <alidade/graph.h>

#include "host/arguments.hpp"
#include "host/graph/arrays.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

constexpr std::int32_t kMostFields = 4096;

}  // namespace

void PointFields::clear() {
  for (PointField& field : all()) field.memory = {};
  count_ = 0;
}

PointField& PointFields::add(std::string_view name, const StridedMatrix& matrix,
                             Buffer<char> memory) {
  if (count_ == fields_.size()) fields_.emplace_back();
  PointField& field = fields_[count_];
  field.name = name;
  field.matrix = matrix;
  field.memory = std::move(memory);
  ++count_;
  return field;
}

PointField* PointFields::find(std::string_view name) {
  const auto found = std::ranges::find(all(), name, &PointField::name);
  return found != all().end() ? &*found : nullptr;
}

void PointFields::read(Device& device, const alidade_cloud_view& cloud, bool positions_only) {
  check_range(cloud.point_count, 0, ALIDADE_MAX_COUNT, "input.point_count");
  check_range(cloud.field_count, 0, kMostFields, "input.field_count");
  clear();
  for (std::int32_t i = 0; i < cloud.field_count; ++i) {
    const alidade_named_array& given = sized_element(cloud.fields, i, "input.fields");
    const std::string_view name = required_name(given.name, "a field's name");
    if (positions_only && std::ranges::find(kPositionNames, name) == kPositionNames.end()) continue;
    if (find(name) != nullptr) refuse("the cloud has two fields named '{}'", name);
    const Argument values =
        read_argument(device, given.values, [&] { return fmt::format("the field '{}'", name); });
    const StridedMatrix& matrix = values.matrix;
    if (matrix.rows != cloud.point_count || matrix.columns < 1) {
      refuse("the field '{}' has the shape {} x {}, but there are {} points", name, matrix.rows,
             matrix.columns, cloud.point_count);
    }
    add(name, matrix).in_reach = in_reach(device, values.on_host) || matrix.rows == 0;
  }
  check_positions(cloud);
  upload_structs(device);
  for (PointField& field : all()) {
    if (field.in_reach) continue;
    field.memory = device.allocate<char>(field.matrix.bytes());
    device.upload(field.matrix, field.memory.data());
    field.matrix = field.matrix.packed_at(field.memory.data());
  }
}

// Fields that are members of the same structs as x travel as those, in one copy.
void PointFields::upload_structs(Device& device) {
  constexpr std::int64_t kAlignment = 8;
  constexpr std::int64_t kMostBytesForEachUsed = 4;
  PointField& x = *find("x");
  const auto address = [](const PointField& field) {
    return reinterpret_cast<std::intptr_t>(field.matrix.data);
  };
  const std::int64_t origin = address(x);
  const std::int64_t pitch = x.matrix.row_stride;
  const auto is_member = [&](const PointField& field) {
    const StridedMatrix& matrix = field.matrix;
    return !field.in_reach && matrix.row_stride == pitch &&
           std::abs(address(field) - origin) < pitch &&
           (matrix.columns == 1 || matrix.column_stride == matrix.element_size);
  };
  if (!is_member(x) || x.matrix.rows < 2) return;
  std::int64_t begin = origin;
  std::int64_t end = origin;
  std::int64_t used = 0;
  for (const PointField& field : all() | std::views::filter(is_member)) {
    const std::int64_t bytes = field.matrix.columns * field.matrix.element_size;
    begin = std::min(begin, address(field));
    end = std::max(end, address(field) + bytes);
    used += bytes;
  }
  if (pitch > kMostBytesForEachUsed * used) return;

  const std::int64_t bytes = (x.matrix.rows - 1) * pitch + (end - begin);
  x.memory = device.allocate<char>(bytes + kAlignment);
  char* copy = x.memory.data() + begin % kAlignment;
  device.upload(
      StridedMatrix::packed(x.matrix.at(0, 0) + (begin - origin), ALIDADE_UINT8, 1, bytes, 1),
      copy);
  for (PointField& field : all()) {
    if (!is_member(field)) continue;
    field.matrix.data = copy + (address(field) - begin);
    field.in_reach = true;
  }
}

void PointFields::check_positions(const alidade_cloud_view& cloud) {
  for (const char* name : kPositionNames) {
    const PointField* field = find(name);
    if (field == nullptr) {
      std::vector<alidade_named_array> given(cloud.field_count);
      for (std::int32_t i = 0; i < cloud.field_count; ++i)
        given[i] = sized_element(cloud.fields, i, "");
      refuse("the cloud has no field '{}'; it has: {}", name,
             join_names(given, &alidade_named_array::name));
    }
    const StridedMatrix& axis = field->matrix;
    if (axis.columns != 1 || axis.type != find("x")->matrix.type || axis.type < ALIDADE_FLOAT32) {
      refuse(
          "the field '{}' has {} {} for each point; x, y and z must each have one, all float32 "
          "or all float64",
          name, axis.columns, alidade_element_name(axis.type));
    }
  }
}

const alidade_cloud_view& PointFields::view(std::int64_t points, alidade_device_kind kind,
                                            std::int32_t index, std::int64_t least_rank) {
  arrays_.resize(count_);
  named_.resize(count_);
  for (std::size_t i = 0; i < count_; ++i) {
    const StridedMatrix& matrix = fields_[i].matrix;
    arrays_[i] = {sizeof(alidade_array),
                  matrix.type,
                  matrix.data,
                  kind,
                  index,
                  matrix.columns > 1 ? 2 : least_rank,
                  {points, matrix.columns},
                  {matrix.row_stride, matrix.column_stride}};
    named_[i] = {sizeof(alidade_named_array), fields_[i].name.c_str(), &arrays_[i]};
  }
  return view_ = {sizeof view_, static_cast<std::int32_t>(count_), points, named_.data()};
}

}  // namespace alidade::host
