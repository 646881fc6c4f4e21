// Reads of what a pass will not need again.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <alidade/portable.hpp>

namespace alidade::filters {

/// For numbers of 1, 4 or 8 bytes. A GPU's shared cache evicts them before the sums. __ldcs would
/// tell the first cache too, which then loses sectors that other threads are about to read.
template <class T>
ALIDADE_FN T streamed(const T& number) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const std::size_t address = __cvta_generic_to_global(&number);
  std::uint64_t policy = 0;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t> bits = 0;
  if constexpr (sizeof(T) == 1) {
    asm volatile("ld.global.L2::cache_hint.u8 %0, [%1], %2;"
                 : "=r"(bits)
                 : "l"(address), "l"(policy));
  } else if constexpr (sizeof(T) == 4) {
    asm volatile("ld.global.L2::cache_hint.b32 %0, [%1], %2;"
                 : "=r"(bits)
                 : "l"(address), "l"(policy));
  } else {
    asm volatile("ld.global.L2::cache_hint.b64 %0, [%1], %2;"
                 : "=l"(bits)
                 : "l"(address), "l"(policy));
  }
  T read;
  memcpy(&read, &bits, sizeof read);
  return read;
#else
  return number;
#endif
}

}  // namespace alidade::filters
