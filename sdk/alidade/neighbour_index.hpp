/// What the author of a neighbour index needs, beside sdk.hpp. An INDEX is a struct with
///
///   static constexpr auto name = "acme.grid";
///   struct Arrangement { ... };  // plain data, with pointers to what `job.keep` gave
///   template <class Kernels>     // kernel::Cpu or kernel::Cuda
///   static Arrangement build(const Kernels& kernels, const alidade::IndexJob& job);
///   template <class Kernels>
///   static void search(const Kernels& kernels, const Arrangement&, const alidade_search& call);
#pragma once

#include <cstdint>
#include <limits>

#include <alidade/clouds/columns.hpp>
#include <alidade/detail/lent.hpp>
#include <alidade/plugin.hpp>

namespace alidade {

/// A build, as plugin/index.h describes it. A failure is thrown.
class IndexJob {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): an index is called with the C struct
  IndexJob(const alidade_index_build& call) : call_(&call) {}

  [[nodiscard]] std::int32_t count() const {
    return static_cast<std::int32_t>(call_->points->point_count);
  }
  /// ALIDADE_FLOAT32 or ALIDADE_FLOAT64.
  [[nodiscard]] alidade_element_type type() const { return call_->points->fields->values->type; }
  [[nodiscard]] const alidade_cloud_view& points() const { return *call_->points; }

  template <class T>
  [[nodiscard]] T* keep(std::int64_t count) const {
    return static_cast<T*>(detail::given(call_->keep(call_, count * std::int64_t{sizeof(T)})));
  }
  /// Runs `work(T* report)`, waits for it and returns what it reported.
  template <class T, class Work>
  [[nodiscard]] T report_of(const Work& work) const {
    return detail::report_of<T>(*call_, work);
  }

 private:
  const alidade_index_build* call_;
};

namespace clouds {

/// Of a build's points, or a search's queries.
template <class T>
Vectors<T> positions_in(const alidade_cloud_view& points) {
  const auto axis = [&](int k) { return Column(*points.fields[k].values, 0); };
  return {{axis(0), axis(1), axis(2)}};
}

/// It never falls as a gap grows, so a box's bounds those of the points inside.
template <class T>
ALIDADE_FN T squared_length(T x, T y, T z) {
  return fma(z, z, fma(y, y, x * x));
}

/// The greatest squared distance of this type that is within `max_distance`.
template <class T>
T squared_limit(double max_distance) {
  const double squared = max_distance * max_distance;
  const auto rounded = static_cast<T>(squared);
  return rounded > squared ? nextafter(rounded, T{0}) : rounded;
}

/// Sums over a query's neighbours. Offsets are from the query, so a far origin costs no digits.
struct Neighbourhood {
  static constexpr int kSums = 11;
  /// The count, the distances, the offsets and their products.
  double sums[kSums];

  ALIDADE_FN void add(double x, double y, double z, double distance) {
    const double terms[kSums]{1, distance, x, y, z, x * x, x * y, x * z, y * y, y * z, z * z};
    ALIDADE_UNROLL
    for (int k = 0; k < kSums; ++k) sums[k] += terms[k];
  }

  /// Writes what the search asks for, other than its lists.
  ALIDADE_FN void answer(const alidade_search& call, std::int64_t query) const {
    if (call.counts != nullptr) call.counts[query] = static_cast<std::int32_t>(sums[0]);
    if (call.distance_sums != nullptr) call.distance_sums[query] = sums[1];
    if (call.covariances == nullptr) return;
    const double share = 1 / sums[0];
    const double x = sums[2] * share, y = sums[3] * share, z = sums[4] * share;
    const double of_mean[6]{x * x, x * y, x * z, y * y, y * z, z * z};
    ALIDADE_UNROLL
    for (int k = 0; k < 6; ++k) call.covariances[6 * query + k] = sums[5 + k] * share - of_mean[k];
  }
};

}  // namespace clouds
}  // namespace alidade
