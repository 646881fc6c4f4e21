// Operations that do the same to each of `count` elements need only say what:
//
//   ALIDADE_FN void element(const Operation& job, std::int64_t i);
//
// One with a `report` returns a term of it.
#pragma once

#include <cstdint>

#include <alidade/portable.hpp>

namespace alidade::host::kernels {

/// Brings this namespace into the search for `element`, whose overloads come later.
template <class Operation>
struct Each : Operation {
  ALIDADE_FN auto operator()(std::int64_t i) const { return element(*this, i); }
};

template <class Executor, class Operation>
void run(const Executor& executor, const Operation& job) {
  if constexpr (requires { job.report; }) {
    executor.reduce(job.count, Each<Operation>{job}, job.report);
  } else {
    executor.for_each(job.count, Each<Operation>{job});
  }
}

/// Several threads may do this to one flag at once.
ALIDADE_FN void raise_flag(std::uint8_t* flag) {
#ifdef __CUDACC__
  *flag = 1;
#else
  __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

}  // namespace alidade::host::kernels
