/// The dot product and other reductions.
#pragma once

#include <alidade/client/context.hpp>
#include <alidade/int128.hpp>

namespace alidade {

inline void reduce(Context& context, const alidade_reduce_job& job) {
  call(alidade_reduce, context.get(), &job);
}

/// One result, on the host. `b` and `mask` may be null.
inline alidade_reduced reduce(Context& context, const char* reduction, const alidade_array& a,
                              const alidade_array* b = nullptr,
                              const alidade_array* mask = nullptr) {
  alidade_reduced result{};
  reduce(context,
         {sizeof(alidade_reduce_job), 1, reduction, &a, b, mask, 0, ALIDADE_CPU, &result, 1});
  return result;
}

inline alidade_reduced dot(Context& context, const alidade_array& a, const alidade_array& b) {
  alidade_reduced result{};
  call(alidade_dot, context.get(), &a, &b, &result);
  return result;
}

/// The value of a result that is exact.
inline Int128 integer_of(const alidade_reduced& result) {
  return Int128{result.high} << 64 | result.low;
}

}  // namespace alidade
