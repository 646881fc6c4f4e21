#include <algorithm>
#include <cmath>
#include <faiss/IndexBinaryFlat.h>
#include <faiss/IndexFlat.h>
#include <faiss/impl/AuxIndexStructures.h>
#include <faiss/utils/utils.h>

#include <fmt/core.h>

#include "tests/bench/matching_peers.hpp"

// The generic cblas.h lacks the last two, and the linter has no omp.h.
extern "C" void omp_set_num_threads(int count);
extern "C" void openblas_set_num_threads(int count);
extern "C" char* openblas_get_config();

namespace alidade::bench {
namespace {

/// An index for each set, which also holds its rows.
template <class Index>
struct Searcher {
  static constexpr bool kBinary = std::is_same_v<Index, faiss::IndexBinaryFlat>;

  struct Neighbours {
    std::vector<typename Index::distance_t> distances;
    std::vector<std::int64_t> rows;
  };

  [[nodiscard]] const typename Index::component_t* row(int set, std::int64_t number) const {
    if constexpr (kBinary) {
      return sets[set].xb.data() + number * workload->album.size;
    } else {
      return sets[set].get_xb() + number * workload->album.size;
    }
  }

  /// With several `parts`, each thread searches for its own share of the queries.
  [[nodiscard]] Neighbours nearest(int query, int train, int parts) const {
    const std::int64_t count = sets[query].ntotal;
    const int k = workload->neighbours();
    Neighbours found;
    found.distances.resize(count * k);
    found.rows.resize(count * k);
    const auto search = [&](std::int64_t begin, std::int64_t end) {
      if (begin == end) return;
      sets[train].search(end - begin, row(query, begin), k, &found.distances[begin * k],
                         &found.rows[begin * k]);
    };
    if (parts == 1) {
      search(0, count);
    } else {
#pragma omp parallel for
      for (int part = 0; part < parts; ++part)
        search(count * part / parts, count * (part + 1) / parts);
    }
    return found;
  }

  [[nodiscard]] std::int64_t match(int pair, int parts) const {
    const auto [query, train] = inputs->pair(pair);
    const std::int64_t queries = sets[query].ntotal;
    // Its radius is exclusive, and its L2 is squared.
    if (const double radius = workload->radius; radius > 0) {
      faiss::RangeSearchResult result(queries);
      sets[train].range_search(queries, row(query, 0), kBinary ? radius + 1 : radius * radius,
                               &result);
      return static_cast<std::int64_t>(result.lims[queries]);
    }
    const Neighbours found = nearest(query, train, parts);
    std::int64_t count = 0;
    if (workload->cross_check) {
      const Neighbours back = nearest(train, query, parts);
      for (std::int64_t i = 0; i < queries; ++i) count += back.rows[found.rows[i]] == i;
    } else if (workload->ratio > 0) {
      const double ratio = std::pow(workload->ratio, kBinary ? 1 : 2);
      for (std::int64_t i = 0; i < queries; ++i) {
        count += found.distances[2 * i] < ratio * found.distances[2 * i + 1];
      }
    } else {
      count = std::ssize(found.rows);
    }
    return count;
  }

  /// Leaves the threads to FAISS, and then shares out the pairs or the queries itself.
  void try_threads(int threads, std::optional<MatchTiming>& best) const {
    const int pairs = inputs->pair_count();
    const auto in_turn = [&](int parts) {
      std::int64_t count = 0;
      for (int pair = 0; pair < pairs; ++pair) count += match(pair, parts);
      return count;
    };
    omp_set_num_threads(threads);
    openblas_set_num_threads(threads);
    keep_fastest(best, [&] { return in_turn(1); });
    openblas_set_num_threads(1);
    keep_fastest(best, [&] {
      if (pairs < 4 * threads) return in_turn(threads);
      std::int64_t count = 0;
#pragma omp parallel for reduction(+ : count)
      for (int pair = 0; pair < pairs; ++pair) count += match(pair, 1);
      return count;
    });
  }

  const Workload* workload;
  const Inputs* inputs;
  std::vector<Index> sets{};
};

}  // namespace

std::string describe_faiss() {
  return fmt::format("FAISS {}.{}.{} ({}) with {}", FAISS_VERSION_MAJOR, FAISS_VERSION_MINOR,
                     FAISS_VERSION_PATCH, faiss::get_compile_options(), openblas_get_config());
}

std::optional<MatchTiming> time_faiss(const Workload& workload, const Inputs& inputs, int threads) {
  std::optional<MatchTiming> best;
  if (workload.masked || workload.metric == "hamming2") return best;
  const int size = workload.album.size;
  if (workload.album.descriptor == Descriptor::kBinary) {
    Searcher<faiss::IndexBinaryFlat> searcher{&workload, &inputs};
    for (const alidade_array& set : inputs.images->descriptors) {
      faiss::IndexBinaryFlat& index = searcher.sets.emplace_back(8 * size);
      index.add(set.shape[0], static_cast<const std::uint8_t*>(set.data));
      index.query_batch_size = 1024;
    }
    searcher.try_threads(threads, best);
    for (faiss::IndexBinaryFlat& index : searcher.sets) index.use_heap = false;
    searcher.try_threads(threads, best);
    return best;
  }
  Searcher<faiss::IndexFlat> searcher{&workload, &inputs};
  const auto metric = workload.metric == "cosine" ? faiss::METRIC_INNER_PRODUCT : faiss::METRIC_L2;
  for (const alidade_array& set : inputs.images->descriptors) {
    std::vector<float> values(set.shape[0] * size);
    if (set.type == ALIDADE_UINT8) {
      std::copy_n(static_cast<const std::uint8_t*>(set.data), values.size(), values.begin());
    } else {
      std::copy_n(static_cast<const float*>(set.data), values.size(), values.begin());
    }
    searcher.sets.emplace_back(size, metric).add(set.shape[0], values.data());
  }
  searcher.try_threads(threads, best);
  return best;
}

}  // namespace alidade::bench
