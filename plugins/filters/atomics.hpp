// Updates of integers whose outcome does not depend on their order.
#pragma once

#include <cstdint>

#include <alidade/portable.hpp>

namespace alidade::filters {

using Wide = unsigned long long;  // as CUDA's atomics spell 64 bits

/// Most find their bit set already, and reading is much cheaper than an update.
ALIDADE_FN void set_bit(std::uint32_t* word, std::uint32_t bit) {
#ifdef __CUDA_ARCH__
  if ((*word & bit) == 0) atomicOr(word, bit);
#else
  if ((__atomic_load_n(word, __ATOMIC_RELAXED) & bit) == 0)
    __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
#endif
}

/// Returns the count before.
ALIDADE_FN std::int32_t count_one(std::int32_t* count) {
#ifdef __CUDA_ARCH__
  return atomicAdd(count, 1);
#else
  return __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
#endif
}

ALIDADE_FN void raise_to(Wide* greatest, Wide value) {
#ifdef __CUDA_ARCH__
  if (*greatest < value) atomicMax(greatest, value);
#else
  Wide seen = __atomic_load_n(greatest, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(greatest, &seen, value, true,
                                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

}  // namespace alidade::filters
