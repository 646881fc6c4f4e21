/// Exact neighbour search.
#pragma once

#include <cmath>

#include <alidade/client/context.hpp>

namespace alidade {

class PointIndex {
 public:
  /// Each is null, or has a row for each query.
  struct Results {
    const alidade_array* rows = nullptr;
    const alidade_array* distances = nullptr;
    const alidade_array* counts = nullptr;
  };

  PointIndex(const Context& context, const alidade_cloud_view& points) {
    alidade_index* made = nullptr;
    call(alidade_index_create, context.get(), &points, &made);
    handle_.reset(made);
  }

  /// Null `queries` are the points themselves.
  void search(const alidade_cloud_view* queries, std::int32_t k, const Results& results,
              double max_distance = INFINITY) {
    call(alidade_index_search, get(), queries, k, max_distance, results.rows, results.distances,
         results.counts);
  }

  [[nodiscard]] alidade_index* get() const { return handle_.get(); }

 private:
  Handle<alidade_index, alidade_index_release> handle_;
};

}  // namespace alidade
