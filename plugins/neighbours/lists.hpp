// The best points that a query has met so far, nearest first.
#pragma once

#include <cstdint>

#include "walk.hpp"

namespace alidade::neighbours {

/// Of any length, in memory.
template <class Crew, class T>
class StoredList {
 public:
  ALIDADE_FN StoredList(Candidate<T>* entries, std::int32_t capacity, T limit)
      : bound{limit, INT32_MAX, 0}, entries_(entries), capacity_(capacity) {}

  ALIDADE_FN void offer(const Leaf<T, Crew::kWidth>& leaf, std::uint32_t first_place,
                        const Triple<T>& query) {
    NearestFirst<Crew, T> points;
    points.measure(leaf, query);
    for (int lane = 0; (lane = points.next(bound.squared)) >= 0;) {
      const Candidate<T> found{points.squared.shared(lane), leaf.rows[lane], first_place + lane};
      if (!(found < bound)) continue;
      count_ += count_ < capacity_ ? 1 : 0;
      Crew::insert(entries_, count_ - 1, found);
      if (count_ == capacity_) bound = entries_[count_ - 1];
    }
  }

  [[nodiscard]] ALIDADE_FN std::int32_t count() const { return count_; }
  /// For the numbers that Crew::each hands out.
  ALIDADE_FN const Candidate<T>& operator[](std::int32_t j) const { return entries_[j]; }

  Candidate<T> bound;  ///< A point enters if it is before this.

 private:
  Candidate<T>* entries_;
  std::int32_t capacity_, count_ = 0;
};

#ifdef __CUDACC__
/// Of at most one entry for each lane of a warp, in its registers.
template <class T>
class WarpList {
 public:
  __device__ WarpList(std::int32_t capacity, T limit)
      : bound{limit, INT32_MAX, 0}, own_(bound), capacity_(capacity) {}

  __device__ void offer(const Leaf<T, kernel::kWarp>& leaf, std::uint32_t first_place,
                        const Triple<T>& query) {
    const int lane = kernel::lane();
    const Candidate<T> point{squared_gap(leaf, lane, query), leaf.rows[lane], first_place + lane};
    const bool enters = point.squared <= bound.squared && point < bound;
    unsigned entering = __ballot_sync(kernel::kWholeWarp, enters);
    if (entering == 0) return;
    if (__popc(entering) > kWorthSorting) {
      merge(enters ? point : Candidate<T>{INFINITY, INT32_MAX, 0});
    } else {
      for (; entering != 0; entering &= entering - 1) {
        const Candidate<T> found = from_lane(point, __ffs(static_cast<int>(entering)) - 1);
        const Candidate<T> before = from_lane(own_, lane - 1);
        if (found < own_) own_ = lane > 0 && found < before ? before : found;
      }
    }
    bound = from_lane(own_, capacity_ - 1);
  }

  [[nodiscard]] __device__ std::int32_t count() const {
    return __popc(
        __ballot_sync(kernel::kWholeWarp, kernel::lane() < capacity_ && own_.row != INT32_MAX));
  }
  __device__ const Candidate<T>& operator[](std::int32_t /*lane*/) const { return own_; }

  Candidate<T> bound;

 private:
  /// A merge is 20 exchanges, and an insertion as much work as two.
  static constexpr int kWorthSorting = 10;

  __device__ static Candidate<T> from_lane(const Candidate<T>& own, int lane) {
    return {__shfl_sync(kernel::kWholeWarp, own.squared, lane),
            __shfl_sync(kernel::kWholeWarp, own.row, lane),
            __shfl_sync(kernel::kWholeWarp, own.place, lane)};
  }

  /// Batcher's merge of bitonic runs of `length` lanes.
  __device__ static void sort_bitonic(Candidate<T>& own, int length, bool ascends) {
    ALIDADE_UNROLL
    for (int step = kernel::kWarp / 2; step > 0; step /= 2) {
      if (step >= length) continue;
      const Candidate<T> other = from_lane(own, kernel::lane() ^ step);
      if ((other < own) == (((kernel::lane() & step) == 0) == ascends)) own = other;
    }
  }

  /// With the points in falling order, the lesser of each lane's two are the best, as a bitonic
  /// run.
  __device__ void merge(Candidate<T> point) {
    ALIDADE_UNROLL
    for (int length = 2; length <= kernel::kWarp; length *= 2) {
      sort_bitonic(point, length, (kernel::lane() & length) != 0);
    }
    if (point < own_) own_ = point;
    sort_bitonic(own_, kernel::kWarp, true);
  }

  Candidate<T> own_;
  std::int32_t capacity_;
};
#endif

}  // namespace alidade::neighbours
