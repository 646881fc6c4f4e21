#include "host/pipelines/neighbours/point_index.hpp"

#include <array>
#include <optional>

#include <alidade/graph.h>

#include "host/arguments.hpp"

namespace alidade::host {
namespace {

/// A cloud's x, y and z, in that order.
class Positions {
 public:
  explicit Positions(const alidade_cloud_view& cloud)
      : view{sizeof view, 3, cloud.point_count, fields_.data()} {
    for (std::int32_t i = 0; i < cloud.field_count; ++i) {
      const alidade_named_array& field = sized_element(cloud.fields, i, "fields");
      const std::string_view name = required_name(field.name, "a field's name");
      if (name < "x" || name > "z" || name.size() != 1) continue;
      fields_.at(name[0] - 'x') = {sizeof field, field.name, field.values};
    }
    for (const alidade_named_array& axis : fields_) required(axis.values, "x, y or z");
  }
  Positions(const Positions&) = delete;
  Positions& operator=(const Positions&) = delete;
  ~Positions() = default;

  [[nodiscard]] alidade_element_type type() const { return fields_[0].values->type; }

 private:
  std::array<alidade_named_array, 3> fields_{};

 public:
  alidade_cloud_view view;
};

}  // namespace

void check_search(std::int32_t k, double max_distance, bool has_lists) {
  check_range(k, has_lists ? 1 : 0, ALIDADE_MAX_COUNT, "k");
  if (!(max_distance >= 0)) refuse("max_distance is {}; it must be 0 or more", max_distance);
}

void PointIndex::build(const alidade_cloud_view& points) {
  clear();
  const auto& index = registry_->find<NeighbourIndex>(*name_);
  require_kernels(*device_, index);
  const Positions positions(points);
  state_.resize(index.state_size / sizeof(std::max_align_t) + 1);
  alidade_index_build table{};
  table.points = &positions.view;
  table.state = state_.data();
  table.keep = [](const alidade_index_build* call, std::int64_t bytes) {
    return lend<void*>(call, nullptr, [&](PointIndex& own) {
      return own.kept_.emplace_back(own.device_->allocate<char>(bytes)).data();
    });
  };
  call(index, index.build, table);
  count_ = static_cast<std::int32_t>(points.point_count);
  type_ = positions.type();
  built_by_ = &index;
}

void PointIndex::search(alidade_search request) {
  check_search(request.k, request.max_distance,
               request.rows != nullptr || request.distances != nullptr);
  request.struct_size = sizeof request;
  std::optional<Positions> queries;
  if (request.queries != nullptr) {
    request.queries = &queries.emplace(sized(request.queries, "queries")).view;
    if (queries->type() != type_) {
      refuse("the queries' positions are {}, but the index's are {}; give both in one type",
             alidade_element_name(queries->type()), alidade_element_name(type_));
    }
  }
  if ((queries ? queries->view.point_count : count_) == 0) return;
  call_plugin(*device_, *built_by_, [&](const alidade_host* host) {
    return built_by_->search(host, state_.data(), &request);
  });
}

void PointIndex::clear() {
  built_by_ = nullptr;
  kept_.clear();
  reports_.clear();
}

}  // namespace alidade::host
