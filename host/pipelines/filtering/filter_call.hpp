#pragma once

#include "host/pipelines/filtering/fields.hpp"
#include "host/pipelines/neighbours/point_index.hpp"

namespace alidade::host {

/// Runs a filter, and holds what it asked the host for until clear().
class FilterCall : public Lender<FilterCall, alidade_filter_call> {
 public:
  explicit FilterCall(Device& device) : Lender(device) {}

  /// Returns when the filter's work is done. If it searches, `index` is built over the input unless
  /// it has been.
  void run(const Filter& filter, const alidade_cloud_view& input,
           const alidade_option_value* options, PointIndex& index);
  void clear();

  alidade_filter_counts counts{};
  Buffer<std::int32_t> rows;  ///< Empty if the points are the input's.
  PointFields written;
  Buffer<std::int32_t> destinations;

 private:
  static alidade_filter_call services();

  std::int32_t* choose(std::int32_t capacity);
  void* write(const char* name, alidade_element_type type, std::int64_t columns);

  PointIndex* index_ = nullptr;
  std::int32_t capacity_ = 0;
};

}  // namespace alidade::host
