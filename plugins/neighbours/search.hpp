// The index "box-tree".
#pragma once

#include <algorithm>
#include <cstdint>

#include "lists.hpp"

namespace alidade::neighbours {

/// Answers one query after another.
template <class Crew, class T>
struct Search {
  static constexpr int kWidth = Crew::kWidth;
  using Points = Leaf<T, kWidth>;

  Tree tree;
  alidade_search call;
  Vectors<T> queries;
  T limit;
  std::int32_t capacity;  ///< Of a list: k, unless there are fewer points.

  /// The index's own points are taken in its order, in which each needs what the last one did.
  template <class List>
  ALIDADE_FN void operator()(std::int64_t i, List list) const {
    const bool own = call.queries == nullptr;
    const Triple<T> query = own ? leaves()[i / kWidth].point(i % kWidth) : queries[i];
    const std::int64_t row = own ? leaves()[i / kWidth].rows[i % kWidth] : i;
    clouds::Neighbourhood around{};
    if (call.k > 0) {
      if (query.is_finite()) {
        walk<Crew>(tree, query, list.bound, [&](std::uint32_t number) {
          list.offer(leaves()[number], number * kWidth, query);
        });
      }
      const std::int32_t count = list.count();
      write_lists(list, count, row);
      if (has_sums()) Crew::each(count, [&](std::int32_t j) { add(list[j].place, query, around); });
      around.sums[0] = count;
    } else {
      if (query.is_finite()) add_all_within(query, around);
      around.sums[0] = Crew::total(around.sums[0]);
    }
    if (call.distance_sums != nullptr) around.sums[1] = Crew::total(around.sums[1]);
    if (call.covariances != nullptr) {
      ALIDADE_UNROLL
      for (int k = 2; k < clouds::Neighbourhood::kSums; ++k)
        around.sums[k] = Crew::total(around.sums[k]);
    }
    if (Crew::leads()) around.answer(call, row);
  }

 private:
  [[nodiscard]] ALIDADE_FN const Points* leaves() const {
    return static_cast<const Points*>(tree.leaves);
  }
  [[nodiscard]] ALIDADE_FN bool has_sums() const {
    return call.distance_sums != nullptr || call.covariances != nullptr;
  }

  ALIDADE_FN void add_all_within(const Triple<T>& query, clouds::Neighbourhood& around) const {
    walk<Crew>(tree, query, Candidate<T>{limit, INT32_MAX, 0}, [&](std::uint32_t number) {
      NearestFirst<Crew, T> points;
      points.measure(leaves()[number], query);
      if (has_sums()) {
        Crew::each(kWidth, [&](int lane) {
          if (points.squared[lane] <= limit) add(number * kWidth + lane, query, around);
        });
        return;
      }
      std::int32_t count = 0;
      Crew::each_lane([&](int lane) { count += points.squared[lane] <= limit ? 1 : 0; });
      around.sums[0] += count;
    });
  }

  ALIDADE_FN void add(std::uint32_t place, const Triple<T>& query,
                      clouds::Neighbourhood& around) const {
    const Triple<T> point = leaves()[place / kWidth].point(place % kWidth);
    const auto gap = [&](int k) { return point[k] - query[k]; };
    const auto exact = [&](int k) { return double{point[k]} - query[k]; };
    const double distance = call.distance_sums != nullptr
                                ? sqrt(double{clouds::squared_length(gap(0), gap(1), gap(2))})
                                : 0;
    around.add(exact(0), exact(1), exact(2), distance);
  }

  template <class List>
  ALIDADE_FN void write_lists(const List& list, std::int32_t count, std::int64_t row) const {
    if (call.rows == nullptr && call.distances == nullptr) return;
    Crew::each(call.k, [&](std::int32_t j) {
      if (call.rows != nullptr) call.rows[row * call.k + j] = j < count ? list[j].row : -1;
      if (call.distances == nullptr) return;
      call.distances[row * call.k + j] = j < count ? sqrt(double{list[j].squared}) : INFINITY;
    });
  }
};

template <class T>
void run_search(const kernel::Cpu& threads, const Search<Team<kernel::Cpu>, T>& search,
                std::int64_t count) {
  constexpr std::int32_t kShortList = 256;  // a longer one is in scratch
  constexpr std::int64_t kQueries = 256;
  constexpr std::int64_t kWorkers = 64;
  const bool is_short = search.capacity <= kShortList;
  const std::int64_t grain = is_short ? kQueries : count / kWorkers + 1;
  auto* lists = is_short
                    ? nullptr
                    : kernel::scratch<Candidate<T>>(threads.host(), kWorkers * search.capacity);
  threads.for_each_range(count, grain, [&](std::int64_t begin, std::int64_t end) {
    const auto own = search;  // a copy cannot alias the list
    Candidate<T> short_list[kShortList];
    Candidate<T>* list = is_short ? short_list : lists + begin / grain * own.capacity;
    for (std::int64_t i = begin; i < end; ++i)
      own(i, StoredList<Team<kernel::Cpu>, T>(list, own.capacity, own.limit));
  });
}

#ifdef __CUDACC__
template <class T>
using WarpSearch = Search<Team<kernel::Cuda>, T>;

template <class T>
struct SearchInRegisters {
  WarpSearch<T> search;

  __device__ void operator()(std::int64_t thread) const {
    search(thread / kernel::kWarp, WarpList<T>(search.capacity, search.limit));
  }
};

/// Each warp has one list, for every `workers`-th query.
template <class T>
struct SearchInMemory {
  WarpSearch<T> search;
  std::int64_t count, workers;
  Candidate<T>* lists;

  __device__ void operator()(std::int64_t thread) const {
    __shared__ Candidate<T> near_lists[kernel::kBlockThreads / kernel::kWarp][kNearList];
    const std::int64_t worker = thread / kernel::kWarp;
    Candidate<T>* list = lists != nullptr ? lists + worker * search.capacity
                                          : near_lists[threadIdx.x / kernel::kWarp];
    for (std::int64_t i = worker; i < count; i += workers) {
      search(i, StoredList<Team<kernel::Cuda>, T>(list, search.capacity, search.limit));
      __syncwarp();
    }
  }

  static constexpr std::int32_t kNearList = 128;
};

template <class T>
void run_search(const kernel::Cuda& device, const WarpSearch<T>& search, std::int64_t count) {
  constexpr std::int64_t kMostEntries = 1 << 24;
  constexpr std::int64_t kMostWorkers = 8192;
  // The nearest alone is found sooner without any sorting.
  if (search.capacity > 1 && search.capacity <= kernel::kWarp) {
    return device.for_each(count * kernel::kWarp, SearchInRegisters<T>{search});
  }
  SearchInMemory<T> body{search, count, count, nullptr};
  if (search.capacity > SearchInMemory<T>::kNearList) {
    body.workers = std::min({count, kMostWorkers, kMostEntries / search.capacity + 1});
    body.lists = kernel::scratch<Candidate<T>>(device.host(), body.workers * search.capacity);
  }
  device.for_each(body.workers * kernel::kWarp, body);
}
#endif

struct BoxTree {
  static constexpr auto name = "box-tree";
  using Arrangement = Tree;

  template <class Kernels>
  static Tree build(const Kernels& kernels, const IndexJob& job) {
    return job.type() == ALIDADE_FLOAT32 ? build_tree<float>(kernels, job)
                                         : build_tree<double>(kernels, job);
  }

  template <class Kernels>
  static void search(const Kernels& kernels, const Tree& tree, const alidade_search& call) {
    const auto run = [&]<class T>(T /*zero*/) {
      const bool own = call.queries == nullptr;
      run_search(kernels,
                 Search<Team<Kernels>, T>{
                     tree, call, own ? Vectors<T>{} : clouds::positions_in<T>(*call.queries),
                     clouds::squared_limit<T>(call.max_distance), std::min(call.k, tree.count)},
                 own ? tree.count : call.queries->point_count);
    };
    tree.type == ALIDADE_FLOAT32 ? run(float{}) : run(double{});
  }
};

}  // namespace alidade::neighbours
