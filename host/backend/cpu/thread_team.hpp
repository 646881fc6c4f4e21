#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <thread>

#include "host/backend/kernels/front_tiles.hpp"

namespace alidade::host {

/// How a thread keeps order with the others; see kernels/front_tiles.hpp.
struct ThreadTeam {
  static constexpr int kTile = kCpuTile;

  static int draw(std::int32_t* counter) {
    return std::atomic_ref(*counter).fetch_add(1, std::memory_order_relaxed);
  }

  static int await(std::int32_t* a, std::int32_t* b, int least) {
    // A few microseconds, which is a tile's time. After that, its thread may need this core.
    constexpr int kSpins = 4096;
    for (int spins = 0;; spins = std::min(spins + 1, kSpins)) {
      const int reached = std::min(std::atomic_ref(*a).load(std::memory_order_acquire),
                                   std::atomic_ref(*b).load(std::memory_order_acquire));
      if (reached >= least) return reached;
      if (spins == kSpins) std::this_thread::yield();
    }
  }

  static void signal(std::int32_t* a, std::int32_t* b) {
    if (a != nullptr) std::atomic_ref(*a).fetch_add(1, std::memory_order_release);
    if (b != nullptr) std::atomic_ref(*b).fetch_add(1, std::memory_order_release);
  }
};

}  // namespace alidade::host
