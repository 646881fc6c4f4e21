#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "host/backend/device.hpp"
#include "host/stopwatch.hpp"

namespace alidade::host {

/// Returns when `is_written(word)` holds for all the words of a report, or else when the device's
/// work is done. Watching a short job is 2 microseconds sooner than waiting for the stream. After a
/// while the stream is waited for after all, which also shows a failed device.
template <class IsWritten>
void watch(const Device& device, std::span<std::uint64_t> words, const IsWritten& is_written) {
  constexpr double kLongestWatchSeconds = 50e-6;
  if (words.empty()) return device.wait();
  const Stopwatch clock;
  for (std::uint64_t& word : words) {
    while (!is_written(std::atomic_ref(word).load(std::memory_order_acquire))) {
      if (clock.seconds() > kLongestWatchSeconds) return device.wait();
    }
  }
}

}  // namespace alidade::host
