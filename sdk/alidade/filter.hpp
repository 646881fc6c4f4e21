/// What a filter's author needs, beside sdk.hpp. A FILTER is a struct with
///
///   static constexpr auto name = "acme.above";
///   static constexpr std::array kOptions{alidade::number_option(...)};
///   template <class Kernels>  // kernel::Cpu or kernel::Cuda
///   static void run(const Kernels& kernels, const alidade::FilterJob& job);
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <alidade/clouds/columns.hpp>
#include <alidade/detail/lent.hpp>
#include <alidade/option_table.hpp>
#include <alidade/plugin.hpp>
#ifdef __CUDACC__
#include <alidade/kernel/cuda_algorithms.cuh>
#endif

namespace alidade {

using VectorNames = std::array<const char*, 3>;
constexpr VectorNames kPositionNames{"x", "y", "z"};
constexpr VectorNames kNormalNames{"normal_x", "normal_y", "normal_z"};

/// A filter's call, as plugin/filter.h describes it. A failure is thrown.
class FilterJob {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a filter is called with the C struct
  FilterJob(const alidade_filter_call& call) : call_(&call) {}

  [[noreturn]] static void refuse(const std::string& cause) {
    throw Error(ALIDADE_INVALID_ARGUMENT, cause);
  }

  [[nodiscard]] std::int32_t count() const {
    return static_cast<std::int32_t>(call_->input->point_count);
  }
  [[nodiscard]] std::span<const alidade_named_array> fields() const {
    return {call_->input->fields, static_cast<std::size_t>(call_->input->field_count)};
  }
  /// Null if there is none.
  [[nodiscard]] const alidade_array* find(std::string_view name) const {
    for (const alidade_named_array& field : fields()) {
      if (field.name == name) return field.values;
    }
    return nullptr;
  }
  [[nodiscard]] const alidade_array& field(std::string_view name) const {
    if (const alidade_array* found = find(name)) return *found;
    std::string known;
    for (const auto& each : fields()) known.append(known.empty() ? "" : ", ").append(each.name);
    refuse("the cloud has no field '" + std::string(name) + "'; it has: " + known);
  }
  /// A field with one element for each point.
  [[nodiscard]] clouds::Column column(std::string_view name) const {
    const alidade_array& found = field(name);
    if (found.shape[1] != 1) refuse("the field '" + std::string(name) + "' has several columns");
    return {found, 0};
  }
  /// Calls `visit` with three fields as clouds::Vectors of float or of double.
  template <class Visit>
  void with_vectors(const VectorNames& names, const Visit& visit) const {
    const clouds::Column x = column(names[0]), y = column(names[1]), z = column(names[2]);
    if (x.type < ALIDADE_FLOAT32 || y.type != x.type || z.type != x.type) {
      refuse(std::string(names[0]) + ", " + names[1] + " and " + names[2] +
             " must all be float32 or all be float64");
    }
    if (x.type == ALIDADE_FLOAT32) return visit(clouds::Vectors<float>{{x, y, z}});
    visit(clouds::Vectors<double>{{x, y, z}});
  }

  /// Options are numbered as in the filter's table.
  [[nodiscard]] const alidade_option_value& option(int index) const {
    return call_->options[index];
  }
  [[nodiscard]] double number(int index) const { return *option(index).numbers; }

  [[nodiscard]] alidade_filter_counts* counts() const { return call_->counts; }
  [[nodiscard]] std::int32_t* choose(std::int32_t capacity) const {
    return detail::given(call_->choose(call_, capacity));
  }
  [[nodiscard]] alidade_array write(const char* name, alidade_element_type type,
                                    std::int64_t columns = 1) const {
    const std::int64_t size = clouds::size_of(type);
    alidade_array written{};
    written.type = type;
    written.data = detail::given(call_->write(call_, name, type, columns));
    written.strides[0] = columns * size;
    written.strides[1] = size;
    return written;
  }
  template <class T>
  [[nodiscard]] clouds::Vectors<T> write(const VectorNames& names) const {
    const auto axis = [&](int k) {
      return clouds::Column(write(names[k], element_type_of<T>()), 0);
    };
    return {{axis(0), axis(1), axis(2)}};
  }
  [[nodiscard]] std::int32_t* destinations() const {
    return detail::given(call_->destinations(call_));
  }

  /// Runs `work(T* report)`, waits for it and returns what it reported.
  template <class T, class Work>
  [[nodiscard]] T report_of(const Work& work) const {
    return detail::report_of<T>(*call_, work);
  }

  /// Searches among the input's points. `struct_size` need not be set.
  void search(alidade_search request) const {
    request.struct_size = sizeof request;
    detail::served(call_->search(call_, &request));
  }

 private:
  const alidade_filter_call* call_;
};

namespace clouds {

/// Sets a flag for each point that stays and for one more, and counts those that are not finite.
template <class T, class Predicate>
struct FlagKept {
  Vectors<T> positions;
  Predicate keeps;
  std::int32_t count;
  std::int32_t* flags;

  ALIDADE_FN std::int32_t operator()(std::int64_t point) const {
    flags[point] = 0;
    if (point == count) return 0;
    const Triple<T> position = positions[point];
    if (!position.is_finite()) return 1;
    flags[point] = keeps(point, position) ? 1 : 0;
    return 0;
  }
};

/// From the sums of the flags before each.
struct ListFlagged {
  const std::int32_t* places;
  std::int32_t count;
  std::int32_t* rows;
  std::int32_t* total;

  ALIDADE_FN void operator()(std::int64_t i) const {
    if (i == count) {
      *total = places[i];
    } else if (places[i + 1] != places[i]) {
      rows[places[i]] = static_cast<std::int32_t>(i);
    }
  }
};

}  // namespace clouds

/// Keeps, in their order, the finite points for which `keeps(point, position)` holds.
template <class Kernels, class T, class Predicate>
void keep_points(const Kernels& kernels, const FilterJob& job, const clouds::Vectors<T>& positions,
                 const Predicate& keeps) {
  const std::int32_t count = job.count();
  auto* places = kernel::scratch<std::int32_t>(kernels.host(), count + 1);
  kernels.reduce(count + 1, clouds::FlagKept<T, Predicate>{positions, keeps, count, places},
                 &job.counts()->not_finite);
  kernels.exclusive_sum(places, count + 1);
  kernels.for_each(count + 1,
                   clouds::ListFlagged{places, count, job.choose(count), &job.counts()->points});
}

}  // namespace alidade
