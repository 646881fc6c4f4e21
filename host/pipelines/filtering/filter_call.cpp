#include "host/pipelines/filtering/filter_call.hpp"

#include "host/arguments.hpp"

namespace alidade::host {

alidade_filter_call FilterCall::services() {
  using Call = const alidade_filter_call*;
  alidade_filter_call table{};
  table.choose = [](Call call, std::int32_t capacity) {
    return lend<std::int32_t*>(call, nullptr,
                               [&](FilterCall& own) { return own.choose(capacity); });
  };
  table.write = [](Call call, const char* name, alidade_element_type type, std::int64_t columns) {
    return lend<void*>(call, nullptr,
                       [&](FilterCall& own) { return own.write(name, type, columns); });
  };
  table.destinations = [](Call call) {
    return lend<std::int32_t*>(call, nullptr, [&](FilterCall& own) {
      own.destinations = own.device_->allocate<std::int32_t>(call->input->point_count);
      return own.destinations.data();
    });
  };
  table.search = [](Call call, const alidade_search* search) {
    return lend<alidade_status>(call, ALIDADE_PLUGIN_ERROR, [&](FilterCall& own) {
      if (!own.index_->is_built()) own.index_->build(*call->input);
      own.index_->search(sized(search, "search"));
      return ALIDADE_OK;
    });
  };
  table.refuse = [](Call call, const char* message) {
    return lend<alidade_status>(
        call, ALIDADE_INVALID_ARGUMENT,
        [&](FilterCall& /*own*/) -> alidade_status { refuse("{}", message); });
  };
  return table;
}

std::int32_t* FilterCall::choose(std::int32_t capacity) {
  if (capacity < 0 || rows.data() != nullptr || !written.all().empty()) {
    fail(ALIDADE_PLUGIN_ERROR, "it must choose 0 or more points once, before it writes a field");
  }
  capacity_ = capacity;
  rows = device_->allocate<std::int32_t>(capacity);
  return rows.data();
}

void* FilterCall::write(const char* name, alidade_element_type type, std::int64_t columns) {
  const std::int64_t size = alidade_element_size(type);
  if (name == nullptr || *name == 0 || written.find(name) != nullptr || size == 0 || columns < 1) {
    fail(ALIDADE_PLUGIN_ERROR, "it must write each field once, with a name, a type and columns");
  }
  auto memory = device_->allocate<char>(capacity_ * columns * size);
  const auto matrix = StridedMatrix::packed(memory.data(), type, size, capacity_, columns);
  return written.add(name, matrix, std::move(memory)).matrix.data;
}

void FilterCall::run(const Filter& filter, const alidade_cloud_view& input,
                     const alidade_option_value* options, PointIndex& index) {
  index_ = &index;
  capacity_ = static_cast<std::int32_t>(input.point_count);
  const auto reported = device_->allocate_report<alidade_filter_counts>(1);
  *reported.data() = {capacity_, 0, 0, 0};
  alidade_filter_call table = services();
  table.input = &input;
  table.options = options;
  table.counts = reported.data();
  call(filter, filter.run, table);
  if (reported.data()->finished == 0) device_->wait();
  counts = *reported.data();
  if (counts.points < 0 || counts.points > capacity_) {
    fail(ALIDADE_PLUGIN_ERROR, "{} gave {} points in room for {}", filter.name, counts.points,
         capacity_);
  }
}

void FilterCall::clear() {
  rows = {};
  written.clear();
  destinations = {};
  reports_.clear();
}

}  // namespace alidade::host
