// Filters that drop points with few or far neighbours. A point is not its own neighbour.
#pragma once

#include <cstdint>

#include <alidade/filter.hpp>

namespace alidade::neighbours {

constexpr auto kNegativeOption =
    switch_option("negative", "Keep the outliers in place of the rest");

struct RadiusOutliers {
  static constexpr auto name = "radius-outliers";
  static constexpr std::array kOptions{
      number_option(ALIDADE_OPTION_REALS, "radius", "", 1e-300, 1e300, "How near a neighbour is"),
      number_option(ALIDADE_OPTION_INTEGER, "min_neighbours", "1", 0, 2e9,
                    "A point with fewer others so near is an outlier"),
      kNegativeOption};

  const std::int32_t* counts;
  std::int32_t least;
  bool negative;

  template <class T>
  ALIDADE_FN bool operator()(std::int64_t point, const clouds::Triple<T>& /*position*/) const {
    return (counts[point] > least) != negative;
  }

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job) {
    if (job.option(0).count != 1) FilterJob::refuse("option radius must be given, as one number");
    // Keeping a long list in order would cost more than to count all.
    constexpr std::int32_t kLongestList = 256;
    const auto least = static_cast<std::int32_t>(job.number(1));
    alidade_search search{};
    search.k = least < kLongestList ? least + 1 : 0;
    search.max_distance = job.number(0);
    search.counts = kernel::scratch<std::int32_t>(kernels.host(), job.count());
    job.search(search);
    job.with_vectors(kPositionNames, [&](const auto& positions) {
      keep_points(kernels, job, positions,
                  RadiusOutliers{search.counts, least, job.number(2) != 0});
    });
  }
};

struct MeanDistances {
  const std::int32_t* counts;
  const double* sums;

  /// Rounded, so that those which are equal have that as their mean. Not finite for a point that is
  /// not, or is too far from the rest for a float's square.
  ALIDADE_FN double operator[](std::int64_t point) const {
    return counts[point] == 1 ? 0 : static_cast<float>(sums[point] / (counts[point] - 1));
  }
  [[nodiscard]] ALIDADE_FN bool has(std::int64_t point) const {
    return counts[point] > 0 && isfinite((*this)[point]);
  }
};

struct Tally {
  double count = 0, sum = 0;

  ALIDADE_FN Tally operator+(const Tally& other) const {
    return {count + other.count, sum + other.sum};
  }
};

/// Of the mean distances, or of their squared deviations once `all` has those.
struct TallyDistance {
  MeanDistances distances;
  const Tally* all;

  ALIDADE_FN Tally operator()(std::int64_t point) const {
    if (!distances.has(point)) return {};
    if (all == nullptr) return {1, distances[point]};
    const double deviation = distances[point] - all->sum / all->count;
    return {1, deviation * deviation};
  }
};

struct StatisticalOutliers {
  static constexpr auto name = "statistical-outliers";
  static constexpr std::array kOptions{
      number_option(ALIDADE_OPTION_INTEGER, "neighbours", "20", 1, 1e9,
                    "The others whose mean distance from a point is taken"),
      number_option(ALIDADE_OPTION_REAL, "deviations", "2", -1e9, 1e9,
                    "An outlier's is more than so many standard deviations above the cloud's mean"),
      kNegativeOption};

  MeanDistances distances;
  const Tally* tallies;
  double deviations;
  bool negative;

  template <class T>
  ALIDADE_FN bool operator()(std::int64_t point, const clouds::Triple<T>& /*position*/) const {
    const double count = tallies[0].count;
    const double spread = count > 1 ? sqrt(tallies[1].sum / (count - 1)) : 0;
    return (distances[point] <= tallies[0].sum / count + deviations * spread) != negative;
  }

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job) {
    alidade_search search{};
    search.k = static_cast<std::int32_t>(job.number(0)) + 1;
    search.max_distance = kUnlimited;
    search.counts = kernel::scratch<std::int32_t>(kernels.host(), job.count());
    search.distance_sums = kernel::scratch<double>(kernels.host(), job.count());
    job.search(search);
    const MeanDistances distances{search.counts, search.distance_sums};
    auto* tallies = kernel::scratch<Tally>(kernels.host(), 2);
    kernels.reduce(job.count(), TallyDistance{distances, nullptr}, tallies);
    kernels.reduce(job.count(), TallyDistance{distances, tallies}, tallies + 1);
    job.with_vectors(kPositionNames, [&](const auto& positions) {
      keep_points(kernels, job, positions,
                  StatisticalOutliers{distances, tallies, job.number(1), job.number(2) != 0});
    });
  }
};

}  // namespace alidade::neighbours
