// A team runs a function of several passes, and the decisions between them, as one job.
//
// On CUDA that is one kernel, in which every thread runs the function: a launch and a wait for each
// pass would take longer than a small cloud's work. On the CPU the caller runs it.
#pragma once

#include <cstdint>

#include <alidade/filter.hpp>

#ifdef __CUDACC__
#include "team.cuh"
/// Lets a function for both devices call one for the host, since only the host will get there.
#define ALIDADE_CALLS_HOST _Pragma("nv_exec_check_disable")
#else
#define ALIDADE_CALLS_HOST
#endif

namespace alidade::filters {

class CpuTeam {
 public:
  explicit CpuTeam(const kernel::Cpu& threads) : threads_(&threads) {}

  [[nodiscard]] ALIDADE_FN const kernel::Cpu& threads() const { return *threads_; }
  /// True for one of those that run the function.
  [[nodiscard]] ALIDADE_FN static bool leads() { return true; }
  /// What was written before it can be read after it.
  ALIDADE_FN static void meet() {}

  /// Gives all the result of `make()`, which lasts until the same place is reached again.
  template <class Make>
  ALIDADE_FN static auto once(const Make& make) {
    return make();
  }

  ALIDADE_CALLS_HOST
  template <class Body>
  ALIDADE_FN void for_each(std::int64_t count, const Body& body) const {
    threads_->for_each(count, body, 8 * kernel::Cpu::kGrain);
  }

  /// Like for_each, for a body that uses atomics.hpp. One core's plain updates are several times as
  /// fast as two cores' locked ones, so the CPU takes one.
  ALIDADE_CALLS_HOST
  template <class Update>
  ALIDADE_FN void update_each(std::int64_t count, const Update& update) const {
    threads_->for_each(count, update, count + 1);
  }

  /// Calls `use(i, fetch(i))` before `update(i)`. A fetch may run ahead of other elements' uses.
  template <class Fetch, class Use, class Update>
  ALIDADE_FN void update_each(std::int64_t count, const Fetch& fetch, const Use& use,
                              const Update& update) const {
    for_each(count, [=](std::int64_t i) { use(i, fetch(i)); });
    update_each(count, update);
  }

  /// Gives all the sum of T{} and each `term(fetch(i))`, in any order. The team meets.
  ALIDADE_CALLS_HOST
  template <class T, class Fetch, class Term>
  [[nodiscard]] ALIDADE_FN T reduce(std::int64_t count, const Fetch& fetch,
                                    const Term& term) const {
    T total;
    threads_->reduce(count, [=](std::int64_t i) { return term(fetch(i)); }, &total);
    return total;
  }

  /// Calls `store(i, sum of the terms before i)`, and gives all the total.
  ALIDADE_CALLS_HOST
  template <class Term, class Store>
  [[nodiscard]] ALIDADE_FN std::int32_t exclusive_sum(std::int32_t count, const Term& term,
                                                      const Store& store) const {
    std::int32_t total = 0;
    threads_->for_each_range(1, 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
      std::int32_t sum = 0;
      for (std::int32_t i = 0; i < count; ++i) {
        store(i, sum);
        sum += term(i);
      }
      total = sum;
    });
    return total;
  }

 private:
  const kernel::Cpu* threads_;
};

/// Queues `body(team)`, whose longest passes have about `count` elements.
template <class Body>
void run_team(const kernel::Cpu& threads, std::int64_t /*count*/, const Body& body) {
  CpuTeam team(threads);
  body(team);
}

}  // namespace alidade::filters
