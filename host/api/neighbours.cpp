#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"
#include "host/pipelines/filtering/fields.hpp"
#include "host/pipelines/neighbours/point_index.hpp"

using namespace alidade::host;

struct alidade_index {
  std::shared_ptr<Context> context;
  PointIndex index;
  PointFields given;
};

namespace {

/// One of a search's results. Kernels write a packed array in their reach directly.
template <class T>
class Result {
 public:
  Result(Device& device, const alidade_array* to, const char* name, std::int64_t rows,
         std::int64_t columns)
      : device_(&device) {
    if (to == nullptr) return;
    const Argument& given = to_.emplace(device, to, name);
    given.require_shape(rows, columns);
    given.require_convertible(alidade::element_type_of<T>());
    if (!in_reach(device, given.on_host) || !given.matrix.is_packed() ||
        given.matrix.type != alidade::element_type_of<T>()) {
      staged_ = device.allocate<T>(rows * columns);
    }
  }

  [[nodiscard]] T* data() const {
    return to_ && staged_.data() == nullptr ? static_cast<T*>(to_->matrix.data) : staged_.data();
  }
  void deliver() const {
    if (!to_ || staged_.data() == nullptr) return;
    copy_out(*device_, matrix_of(data(), to_->matrix.rows, to_->matrix.columns), *to_);
  }

 private:
  Device* device_;
  std::optional<Argument> to_;
  Buffer<T> staged_;
};

}  // namespace

alidade_status alidade_index_create(alidade_context* context, const alidade_cloud_view* points,
                                    alidade_index** index, alidade_error** error) {
  return guard(error, [&] {
    const std::shared_ptr<Context>& shared = required(context, "context").shared;
    required(index, "index");
    Device& device = shared->device;
    const DeviceScope scope(device.backend());
    auto made = std::make_unique<alidade_index>(
        shared, PointIndex(device, shared->registry, shared->neighbour_index));
    made->given.borrow_positions(device, sized(points, "points"),
                                 [&](const alidade_cloud_view& view) { made->index.build(view); });
    *index = made.release();
  });
}

void alidade_index_release(alidade_index* index) { delete index; }

alidade_status alidade_index_search(alidade_index* index, const alidade_cloud_view* queries,
                                    int32_t k, double max_distance, const alidade_array* rows,
                                    const alidade_array* distances, const alidade_array* counts,
                                    alidade_error** error) {
  return guard(error, [&] {
    Device& device = required(index, "index").context->device;
    const DeviceScope scope(device.backend());
    check_search(k, max_distance, rows != nullptr || distances != nullptr);
    const auto search = [&](const alidade_cloud_view* in_reach, std::int64_t count) {
      const Result<std::int32_t> found_rows(device, rows, "rows", count, k);
      const Result<double> found_distances(device, distances, "distances", count, k);
      const Result<std::int32_t> found_counts(device, counts, "counts", count, 1);
      index->index.search({0, k, max_distance, in_reach, found_rows.data(), found_distances.data(),
                           found_counts.data(), nullptr, nullptr});
      found_rows.deliver();
      found_distances.deliver();
      found_counts.deliver();
    };
    if (queries == nullptr) {
      search(nullptr, index->index.count());
      return device.wait();
    }
    index->given.borrow_positions(
        device, sized(queries, "queries"),
        [&](const alidade_cloud_view& view) { search(&view, view.point_count); });
  });
}
