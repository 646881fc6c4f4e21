// Passes that do very little for each of very many elements.
#pragma once

#include <cstdint>

#include <alidade/filter.hpp>

namespace alidade::filters {

template <class Body>
void pass_over(const kernel::Cpu& threads, std::int64_t count, const Body& body) {
  threads.for_each(count, body, 8 * kernel::Cpu::kGrain);
}

#ifdef __CUDACC__
template <class Body>
struct Several {
  Body body;
  std::int64_t count, threads;

  __device__ void operator()(std::int64_t first) const {
    for (std::int64_t i = first; i < count; i += threads) body(i);
  }
};

/// An H100 starts 200 threads a nanosecond, which is slower than such a pass reads memory.
template <class Body>
void pass_over(const kernel::Cuda& device, std::int64_t count, const Body& body) {
  constexpr std::int64_t kMostThreads = 1 << 20;
  const std::int64_t threads = count < kMostThreads ? count : kMostThreads;
  device.for_each(threads, Several<Body>{body, count, threads});
}
#endif

template <class T>
struct Clear {
  T* values;

  ALIDADE_FN void operator()(std::int64_t i) const { values[i] = T{}; }
};

}  // namespace alidade::filters
