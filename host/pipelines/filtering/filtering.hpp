#pragma once

#include <map>
#include <memory>

#include <alidade/filter.h>

#include "host/loader/registry.hpp"
#include "host/pipelines/filtering/filter_call.hpp"
#include "host/pipelines/filtering/filter_options.hpp"

namespace alidade::host {

/// A cloud, with all that one filter after another needs to fill it without allocating.
class Filtering {
 public:
  Filtering(Device& device, Registry& registry, const std::string& index_name,
            alidade_device_kind place);

  void run(std::string_view name, const alidade_cloud_view& input, const OptionValues& options);
  [[nodiscard]] const alidade_cloud_info& info() const { return info_; }
  PointFields& fields() { return fields_; }

 private:
  const FilterOptions& options_for(const Filter& filter, const OptionValues& given);
  /// Makes the next fields from those that were written and those that are carried along. Returns
  /// whether it queued any work.
  bool assemble();
  /// Takes packed values on the device to the cloud's place.
  template <class T>
  Buffer<T> deliver(Buffer<T> values, std::int64_t count);

  Device* device_;
  Registry* registry_;
  std::map<const Filter*, std::unique_ptr<FilterOptions>> options_;
  PointFields input_;
  PointIndex index_;
  FilterCall call_;
  PointFields fields_, next_fields_;  // apart, since the input may be the present ones
  Buffer<std::int32_t> destinations_;
  alidade_cloud_info info_{};
};

}  // namespace alidade::host
