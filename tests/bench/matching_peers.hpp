// The matching benchmark's workloads on OpenCV and on FAISS. Each gets its data in its own form
// beforehand, and is timed with the best of several settings. Nothing where it has no such mode.
#pragma once

#include <optional>

#include "tests/bench/workloads.hpp"

namespace alidade::bench {

std::optional<MatchTiming> time_opencv(const Workload& workload, const Inputs& inputs, int threads);
std::optional<MatchTiming> time_faiss(const Workload& workload, const Inputs& inputs, int threads);
/// Its version and how it was built.
std::string describe_opencv();
std::string describe_faiss();

/// Times `job`, which returns its number of matches, and keeps the result if it is the fastest.
inline void keep_fastest(std::optional<MatchTiming>& best,
                         const std::function<std::int64_t()>& job) {
  MatchTiming timing{};
  timing.seconds =
      median_seconds([&] { timing.matches = job(); }, best ? 1.5 * best->seconds : INFINITY);
  if (!best || timing.seconds < best->seconds) best = timing;
}

}  // namespace alidade::bench
