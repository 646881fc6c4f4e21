/// The kernel layer on the host's threads. `Cpu` and `Cuda` have the same members, so logic that is
/// written against either runs on both. No result depends on the number of threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <mutex>
#include <numeric>
#include <utility>

#include <alidade/kernel/grouping.hpp>
#include <alidade/kernel/scratch.hpp>

namespace alidade::kernel {

class Cpu {
 public:
  /// Elements of a few nanoseconds each that outweigh the handing out of a task.
  static constexpr std::int64_t kGrain = 2048;

  explicit Cpu(const alidade_host& host) : host_(&host) {}

  [[nodiscard]] const alidade_host& host() const { return *host_; }

  /// Calls `body(begin, end)` for each range of `grain` elements, compiled for the best vector
  /// instructions that this processor has. The first exception is thrown on afterwards.
  template <class Body>
  void for_each_range(std::int64_t count, std::int64_t grain, const Body& body) const {
    struct Task {
      const Body* body;
      std::exception_ptr thrown;
      std::mutex mutex;
    } task{&body, nullptr, {}};
    const alidade_range_fn run = [](void* user, std::int64_t begin, std::int64_t end) {
      auto* shared = static_cast<Task*>(user);
      try {
        dispatch(*shared->body, begin, end);
      } catch (...) {
        const std::scoped_lock lock(shared->mutex);
        if (!shared->thrown) shared->thrown = std::current_exception();
      }
    };
    host_->parallel_for(host_, count, grain, run, &task);
    if (task.thrown) std::rethrow_exception(task.thrown);
  }

  /// Calls `body(i)` for each i below `count`, in any order.
  template <class Body>
  void for_each(std::int64_t count, const Body& body, std::int64_t grain = kGrain) const {
    for_each_range(count, grain, [&](std::int64_t begin, std::int64_t end) {
      const Body local = body;  // a copy cannot alias the outputs, so it stays in registers
      for (std::int64_t i = begin; i < end; ++i) local(i);
    });
  }

  /// Like for_each, for a body that writes a packed array of small blocks: `body(i, output)` calls
  /// `output.store(array, block)` to set block i, on a path that does not depend on i.
  template <class Body>
  void produce(std::int64_t count, const Body& body) const {
    for_each(count, [body](std::int64_t i) { body(i, Output{i}); }, kGrain / 4);
  }

  /// Sets `*total` to T{} + term(0) + term(1) + ..., grouped in a fixed way. Each term is called
  /// once. Takes scratch for one T in each kGrain.
  template <class T, class Term>
  void reduce(std::int64_t count, const Term& term, T* total) const {
    const std::int64_t ranges = (count + kGrain - 1) / kGrain;
    T* partial = ranges > 1 ? scratch<T>(*host_, ranges) : total;
    for_each_range(count, kGrain, [&](std::int64_t begin, std::int64_t end) {
      const Term local = term;
      T sum{};
      for (std::int64_t i = begin; i < end; ++i) sum = sum + local(i);
      partial[begin / kGrain] = sum;
    });
    *total = std::accumulate(partial, partial + ranges, T{});
  }

  /// Replaces each value by the sum of those before it.
  static void exclusive_sum(std::int32_t* values, std::int32_t count) {
    std::int32_t sum = 0;
    for (std::int32_t i = 0; i < count; ++i) sum += std::exchange(values[i], sum);
  }

  /// A stable counting sort. Takes scratch for at most `count / 8` or `key_count` integers.
  void group(const Grouping& job) const {
    const std::int64_t keys = job.key_count;
    const std::int64_t parts = std::clamp<std::int64_t>(job.count / (8 * keys + kGrain), 1, 16);
    const std::int64_t grain = job.count / parts + 1;
    auto* next = scratch<std::int32_t>(*host_, parts * keys);
    std::fill_n(next, parts * keys, 0);
    for_each_range(job.count, grain, [&](std::int64_t begin, std::int64_t end) {
      std::int32_t* counts = next + begin / grain * keys;
      for (std::int64_t i = begin; i < end; ++i) ++counts[job.keys[i]];
    });
    std::int32_t placed = 0;
    for (std::int64_t key = 0; key < keys; ++key) {
      job.starts[key] = placed;
      for (std::int64_t part = 0; part < parts; ++part) {
        placed += std::exchange(next[part * keys + key], placed);
      }
    }
    job.starts[keys] = placed;
    for_each_range(job.count, grain, [&](std::int64_t begin, std::int64_t end) {
      std::int32_t* places = next + begin / grain * keys;
      for (std::int64_t i = begin; i < end; ++i) {
        job.order[places[job.keys[i]]++] = static_cast<std::int32_t>(i);
      }
    });
  }

 private:
  struct Output {
    std::int64_t index;

    template <class T, int N>
    ALIDADE_FN void store(T* array, const T (&block)[N]) const {
      ALIDADE_UNROLL
      for (int k = 0; k < N; ++k) array[index * N + k] = block[k];
    }
  };

  // Flattening inlines the whole body, so that all of it is compiled for the target.
  template <class Body>
  __attribute__((flatten)) static void run_plain(const Body& body, std::int64_t begin,
                                                 std::int64_t end) {
    body(begin, end);
  }

#ifdef __x86_64__
  template <class Body>
  __attribute__((flatten, target("avx2,fma"))) static void run_avx2(const Body& body,
                                                                    std::int64_t begin,
                                                                    std::int64_t end) {
    body(begin, end);
  }
#endif

  template <class Body>
  static void dispatch(const Body& body, std::int64_t begin, std::int64_t end) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
      run_avx2(body, begin, end);
      return;
    }
#endif
    run_plain(body, begin, end);
  }

  const alidade_host* host_;
};

}  // namespace alidade::kernel
