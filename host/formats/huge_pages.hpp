// Touching fresh memory for the first time costs a reader more than copying into it does. Huge
// pages take most of that away.
#pragma once

#include <cstddef>
#include <cstdint>
#include <sys/mman.h>
#include <vector>

namespace alidade::host::formats {

/// Only advice: where the system has none, nothing changes.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t kHugePage = 1 << 21;
  if (bytes < 2 * kHugePage) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
  madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / kHugePage * kHugePage,
          MADV_HUGEPAGE);
}

template <class T>
void reserve_large(std::vector<T>& values, std::size_t count) {
  std::vector<T> larger;
  larger.reserve(count);
  prefer_huge_pages(larger.data(), count * sizeof(T));
  larger.assign(values.begin(), values.end());
  values = std::move(larger);
}

}  // namespace alidade::host::formats
