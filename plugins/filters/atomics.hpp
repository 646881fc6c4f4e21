// Updates of integers whose outcome does not depend on their order, for a team's update_each.
#pragma once

#include <cstdint>

#include <alidade/portable.hpp>

namespace alidade::filters {

using Wide = unsigned long long;  // as CUDA's atomics spell 64 bits

/// Reading is cheaper than an update, so it comes first where the bit is likely to be set already.
ALIDADE_FN void set_bit(std::uint32_t* word, std::uint32_t bit, [[maybe_unused]] bool likely_set) {
#ifdef __CUDA_ARCH__
  if (!likely_set || (*word & bit) == 0) atomicOr(word, bit);
#else
  *word |= bit;
#endif
}

/// Returns the count before.
ALIDADE_FN std::int32_t count_one(std::int32_t* count) {
#ifdef __CUDA_ARCH__
  return atomicAdd(count, 1);
#else
  return (*count)++;
#endif
}

ALIDADE_FN void raise_to(Wide* greatest, Wide value) {
#ifdef __CUDA_ARCH__
  if (*greatest < value) atomicMax(greatest, value);
#else
  *greatest = *greatest < value ? value : *greatest;
#endif
}

}  // namespace alidade::filters
