#include "host/pipelines/filtering/filtering.hpp"

#include "host/graph/plugin_call.hpp"

namespace alidade::host {

Filtering::Filtering(Device& device, Registry& registry, const std::string& index_name,
                     alidade_device_kind place)
    : device_(&device), registry_(&registry), index_(device, registry, index_name), call_(device) {
  if (place != ALIDADE_CPU && place != device.facts().kind) {
    refuse("device is {}; a cloud is on the host or on the context's device", place);
  }
  info_.device = place;
  info_.view = &fields_.view(0, place, 0, 1);
}

const FilterOptions& Filtering::options_for(const Filter& filter, const OptionValues& given) {
  std::unique_ptr<FilterOptions>& last = options_[&filter];
  if (!last || !last->are(given)) last = std::make_unique<FilterOptions>(filter, given);
  return *last;
}

template <class T>
Buffer<T> Filtering::deliver(Buffer<T> values, std::int64_t count) {
  if (info_.device == device_->facts().kind || values.data() == nullptr) return values;
  auto on_host = device_->allocate_report<T>(count);
  device_->download(values.data(), StridedMatrix::packed(on_host.data(), ALIDADE_UINT8, 1,
                                                         count * std::int64_t{sizeof(T)}, 1));
  return on_host;
}

bool Filtering::assemble() {
  bool queued = false;
  const auto keep = [&](PointField& field, bool carried) {
    StridedMatrix matrix = field.matrix;
    matrix.rows = call_.counts.points;
    Buffer<char> memory =
        carried ? device_->allocate<char>(matrix.bytes()) : std::move(field.memory);
    queued = queued || carried;
    if (carried)
      device_->run(CopyMatrix{matrix, matrix.packed_at(memory.data()), {call_.rows.data()}});
    memory = deliver(std::move(memory), matrix.bytes());
    matrix = matrix.packed_at(memory.data());
    next_fields_.add(field.name, matrix, std::move(memory));
  };
  for (PointField& field : input_.all()) {
    PointField* written = call_.written.find(field.name);
    keep(written != nullptr ? *written : field, written == nullptr);
  }
  for (PointField& field : call_.written.all()) {
    if (field.memory.data() != nullptr) keep(field, false);
  }
  return queued;
}

void Filtering::run(std::string_view name, const alidade_cloud_view& input,
                    const OptionValues& options) {
  const auto& filter = registry_->find<Filter>(name);
  require_kernels(*device_, filter);
  const FilterOptions& checked = options_for(filter, options);
  const DeviceFacts& facts = device_->facts();
  const std::int64_t points = input.point_count;
  const auto clear = [&] {
    input_.clear();
    index_.clear();
    call_.clear();
    next_fields_.clear();
  };
  try {
    input_.read(*device_, input);
    call_.run(filter, input_.view_for_plugins(*device_), checked.values(), index_);
    const bool queued = assemble();
    auto destinations = deliver(std::move(call_.destinations), points);
    const std::int32_t index = info_.device == ALIDADE_CPU ? 0 : facts.index;
    next_fields_.view(0, info_.device, index, 1);  // makes its room, so that nothing fails later
    if (queued) device_->wait();
    std::swap(fields_, next_fields_);
    destinations_ = std::move(destinations);
    info_ = {0,
             info_.device,
             &fields_.view(call_.counts.points, info_.device, index, 1),
             points,
             call_.counts.not_finite,
             call_.counts.reordered,
             destinations_.data()};
  } catch (...) {
    clear();
    device_->wait();  // queued work may read the caller's arrays
    throw;
  }
  clear();
}

}  // namespace alidade::host
