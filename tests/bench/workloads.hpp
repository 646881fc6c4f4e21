// The matching benchmark's rows, and how one is timed through the C API.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <alidade/client.hpp>

#include "tests/bench/images.hpp"

namespace alidade::bench {

enum class Source : std::uint8_t {
  kCollection,
  kStreamed,  ///< A collection with room on the device for a quarter of its sets.
  kLent,
  kLentOnce  ///< Each set is in one pair only.
};

struct Workload {
  std::string name;
  Album album{};
  Source source = Source::kCollection;
  int overlap = 0;
  bool result_on_host = false;
  // Options, which are left at their defaults where these are.
  std::string metric{};
  int k = 0;
  double radius = 0, ratio = 0;
  bool cross_check = false;
  std::string guide{};
  double guide_distance = 0;
  std::string instructions{};
  /// Whether a mask forbids a random half of each pair's matches.
  bool masked = false;
  /// Microseconds for each pair on an H100; 0 where none is set.
  double goal = 0;

  /// How many of the nearest a search has to find.
  [[nodiscard]] int neighbours() const { return std::max(k, ratio > 0 ? 2 : 1); }
};

/// The rows for a device whose names hold one of `words`, or all for none.
std::vector<Workload> workloads(bool on_cuda, std::span<char*> words);

/// A workload's arrays.
struct Inputs {
  /// Keeps the images if they are the same.
  void prepare(const Workload& workload);
  [[nodiscard]] int pair_count() const { return static_cast<int>(pairs.size() / 2); }
  [[nodiscard]] std::pair<int, int> pair(std::size_t i) const {
    return {pairs[2 * i], pairs[2 * i + 1]};
  }

  std::unique_ptr<Images> images;
  std::vector<std::int32_t> pairs;
  std::vector<std::uint8_t> mask;
};

/// After one run to warm up, the median of at least three: more where they are quick. A first run
/// that is long, and longer than `hopeless`, is the only one.
double median_seconds(const std::function<void()>& job, double hopeless = INFINITY);

struct MatchTiming {
  double seconds;
  std::int64_t matches;
};
MatchTiming time_matching(Context& context, const Workload& workload, const Inputs& inputs);

}  // namespace alidade::bench
