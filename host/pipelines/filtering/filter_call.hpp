#pragma once

#include <exception>
#include <vector>

#include "host/loader/component.hpp"
#include "host/pipelines/filtering/fields.hpp"

namespace alidade::host {

/// Runs a filter, and holds what it asked the host for until clear().
class FilterCall {
 public:
  explicit FilterCall(Device& device) : device_(&device) {}

  /// Returns when the filter's work is done.
  void run(const Filter& filter, const alidade_cloud_view& input,
           const alidade_option_value* options);
  void clear();

  alidade_filter_counts counts{};
  Buffer<std::int32_t> rows;  ///< Empty if the points are the input's.
  PointFields written;
  Buffer<std::int32_t> destinations;

 private:
  /// The table comes first, so that a pointer to it leads back here.
  struct Services {
    alidade_filter_call table;
    FilterCall* owner;
  };

  /// Calls `serve(owner)`. A failure is kept for the end of the call.
  template <class Result, class Serve>
  static Result lend(const alidade_filter_call* call, Result failed, const Serve& serve) noexcept;
  static alidade_filter_call services();

  std::int32_t* choose(std::int32_t capacity);
  void* write(const char* name, alidade_element_type type, std::int64_t columns);

  Device* device_;
  std::int32_t capacity_ = 0;
  std::vector<Buffer<char>> reports_;
  std::exception_ptr failure_;
};

}  // namespace alidade::host
