#include "tests/support/match_problem.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "tests/support/brute_force.hpp"

namespace alidade::test {
namespace {

constexpr double kImageSize = 128;

double as_float(double value) { return static_cast<float>(value); }

double random_element(Random& random, alidade_element_type type, Population population) {
  const int least = type == ALIDADE_INT8 ? -128 : 0;
  const int span = type == ALIDADE_UINT16 ? 65535 : 255;
  if (population == Population::kTies) return random.below(4);
  if (population == Population::kExtremes) return least + span * random.below(2);
  return type == ALIDADE_FLOAT32 ? random.normal() : least + random.below(span + 1);
}

/// Makes a copy of an original into a row of the population.
void vary(Random& random, alidade_element_type type, Population population,
          std::vector<double>& row) {
  const int width = static_cast<int>(row.size());
  const auto draw = [&] { return random_element(random, type, population); };
  const auto stretch = [&](double scale, double offset) {
    for (double& value : row) value = value * scale + offset;
  };
  if (population == Population::kNearDuplicates) {
    const double noise = std::pow(10, -3 - random.below(6));
    for (double& value : row) value += noise * draw();
    return;
  }
  const int changes = random.below(population == Population::kTies ? 3 : width + 1);
  for (int i = 0; i < changes; ++i) row[random.below(width)] = draw();
  if (population == Population::kExtremes && random.below(2) == 0) std::ranges::fill(row, draw());
  if (population == Population::kOffset) stretch(1, 3000);
  if (population == Population::kTiny) stretch(1e-7, 0);
  if (population == Population::kHuge) stretch(1e6, 0);
  if (population == Population::kMixedNorms) {
    stretch(one_of(random, {0.0, 1e-7, 1e-3, 1.0, 1.0, 30.0, 1e6}), 0);
  }
  if (population == Population::kNotFinite && random.below(8) == 0) {
    row[random.below(width)] = one_of(random, {std::nan(""), HUGE_VAL, -HUGE_VAL});
  }
}

/// A sideways move or a small warp, with a scale and a sign that must not matter.
void add_matrix(Random& random, const std::string& guide, std::vector<double>& values) {
  using Nine = std::array<double, 9>;
  const Nine base =
      guide == "epipolar" ? Nine{0, 0, 0, 0, 0, -1, 0, 1, 0} : Nine{1, 0, 0, 0, 1, 0, 0, 0, 1};
  const Nine spread = guide == "epipolar" ? Nine{1e-3, 1e-3, 0.3, 1e-3, 1e-3, 0.1, 0.3, 0.1, 5}
                                          : Nine{0.1, 0.1, 5, 0.1, 0.1, 5, 5e-4, 5e-4, 0};
  const double scale = one_of(random, {1.0, -1.0, 1e-6, 700.0});
  for (int i = 0; i < 9; ++i) {
    values.push_back(as_float(scale * (base[i] + spread[i] * random.normal())));
  }
}

/// The middle of the widest gap between the offsets from `least` to one pixel more.
double clear_distance(const MatchProblem& problem, double least) {
  std::vector<double> near{least, least + 1};
  for (std::size_t pair = 0; pair < problem.pairs.size(); ++pair) {
    for (const double offset : guide_offsets(problem, pair)) {
      if (offset > least && offset < least + 1) near.push_back(offset);
    }
  }
  std::ranges::sort(near);
  std::size_t widest = 0;
  for (std::size_t i = 1; i + 1 < near.size(); ++i) {
    if (near[i + 1] - near[i] > near[widest + 1] - near[widest]) widest = i;
  }
  return (near[widest] + near[widest + 1]) / 2;
}

}  // namespace

std::string Rules::text() const {
  std::string all = fmt::format("k={} ratio={} cross_check={:d}", k, ratio, cross_check);
  if (radius) all += fmt::format(" radius={}", *radius);
  if (max_distance) all += fmt::format(" max_distance={}", *max_distance);
  return all;
}

std::vector<Metric> shipped_metrics() {
  return {{"hamming", ALIDADE_UINT8},
          {"hamming2", ALIDADE_UINT8},
          {"l2", ALIDADE_UINT8},
          {"l2", ALIDADE_FLOAT32},
          {"cosine", ALIDADE_FLOAT32}};
}

void MatchProblem::list_pairs(int sets_ahead) {
  overlap = sets_ahead;
  pairs.clear();
  for (int i = 0; i < std::ssize(sets); ++i) {
    for (int j = i + 1; j < std::ssize(sets); ++j) {
      if (sets_ahead == 0 || j - i <= sets_ahead) pairs.push_back({i, j});
    }
  }
}

Options MatchProblem::options(const Rules& rules) const {
  Options all;
  all.set("metric", metric.name).set("k", rules.k).set("ratio", rules.ratio);
  all.set("cross_check", rules.cross_check);
  if (rules.radius) all.set("radius", *rules.radius);
  if (rules.max_distance) all.set("max_distance", *rules.max_distance);
  if (guide != "none") all.set("guide", guide).set("guide_distance", guide_distance);
  return all;
}

MatchProblem random_sets(Random& random, const Metric& metric, Population population, int width,
                         const std::vector<int>& row_counts) {
  const bool few = population == Population::kTies || population == Population::kNearDuplicates;
  std::vector<std::vector<double>> originals(few ? 5 : 1 + std::ranges::max(row_counts) / 2);
  for (std::vector<double>& original : originals) {
    for (int i = 0; i < width; ++i) {
      original.push_back(random_element(random, metric.type, population));
    }
  }
  MatchProblem problem{metric};
  for (const int rows : row_counts) {
    Grid set{metric.type, rows, width};
    for (int i = 0; i < rows; ++i) {
      std::vector<double> row = originals[random.below(static_cast<int>(originals.size()))];
      vary(random, metric.type, population, row);
      for (const double value : row) set.values.push_back(as_float(value));
    }
    problem.sets.push_back(std::move(set));
  }
  return problem;
}

void add_masks(Random& random, MatchProblem& problem) {
  for (const auto& [query, train] : problem.pairs) {
    std::optional<Grid>& mask = problem.masks.emplace_back();
    if (random.below(5) == 0) continue;
    mask = Grid{ALIDADE_UINT8, random.below(4) == 0 ? 1 : problem.sets[query].rows,
                random.below(4) == 0 ? 1 : problem.sets[train].rows};
    const double open = one_of(random, {0.02, 0.5, 0.9});
    mask->values.resize(std::size_t{1} * mask->rows * mask->columns);
    for (double& value : mask->values) value = random.uniform() < open ? 1 << random.below(8) : 0;
  }
}

void add_guide(Random& random, MatchProblem& problem, const std::string& guide) {
  const auto real_type = [&]() -> alidade_element_type {
    return one_of(random, {ALIDADE_FLOAT32, ALIDADE_FLOAT64});
  };
  problem.guide = guide;
  for (const Grid& set : problem.sets) {
    Grid points{real_type(), set.rows, 2};
    for (int i = 0; i < 2 * set.rows; ++i) {
      const double place = kImageSize * random.uniform();
      points.values.push_back(points.type == ALIDADE_FLOAT32 ? as_float(place) : place);
    }
    problem.keypoints.push_back(std::move(points));
  }
  if (guide != "window") {
    const int count = random.below(2) == 0 ? 1 : static_cast<int>(problem.pairs.size());
    const bool square = count == 1 && random.below(2) == 0;
    problem.geometry = {real_type(), square ? 3 : count, square ? 3 : 9};
    for (int i = 0; i < count; ++i) add_matrix(random, guide, problem.geometry.values);
  }
  problem.guide_distance = clear_distance(problem, one_of(random, {3.0, 12.0, 40.0}));
}

}  // namespace alidade::test
