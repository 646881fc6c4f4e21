// What to match and by which rules, apart from how it is handed over; and seeded makers of it.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "tests/scenes/random.hpp"
#include "tests/support/grid.hpp"

namespace alidade::test {

using scenes::Random;

template <class T>
T one_of(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.below(static_cast<int>(choices.size()))];
}

/// The options that say which matches are kept.
struct Rules {
  int k = 0;
  std::optional<double> radius{}, max_distance{};
  double ratio = 0;
  bool cross_check = false;

  [[nodiscard]] std::string text() const;
};

struct Metric {
  std::string name;
  alidade_element_type type;
};

std::vector<Metric> shipped_metrics();

struct MatchProblem {
  Metric metric;
  std::vector<Grid> sets{};
  std::vector<std::array<int, 2>> pairs{};
  /// If set, `pairs` are those that the library lists by itself.
  std::optional<int> overlap{};
  std::vector<std::optional<Grid>> masks{};

  std::string guide = "none";
  double guide_distance = 0;
  std::vector<Grid> keypoints{};
  Grid geometry{};

  void list_pairs(int sets_ahead);
  [[nodiscard]] Options options(const Rules& rules) const;
};

/// Rows are copies of a few originals with some changes, so that every rule keeps and drops some.
enum class Population : std::uint8_t {
  kSpread,
  kTies,      ///< Whole numbers, with a handful of distinct distances.
  kExtremes,  ///< The least and greatest values of the type, often for a whole row.
  // The rest are floats that an estimate in half precision would get wrong.
  kOffset,
  kTiny,
  kHuge,
  kNearDuplicates,
  kMixedNorms,  ///< Some rows are all zeros.
  kNotFinite,
  kCount
};

/// A problem without pairs.
MatchProblem random_sets(Random& random, const Metric& metric, Population population, int width,
                         const std::vector<int>& row_counts);

/// Full ones, single rows, single columns, and none, in a mix.
void add_masks(Random& random, MatchProblem& problem);

/// No keypoint is so near the guide's boundary that rounding could take it across.
void add_guide(Random& random, MatchProblem& problem, const std::string& guide);

}  // namespace alidade::test
