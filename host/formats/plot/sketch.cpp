#include "host/formats/plot/sketch.hpp"

#include <algorithm>

#include "host/formats/bal.hpp"

namespace alidade::host::formats::plot {
namespace {

/// More would not show in 500 pixels. They keep a file to about a megabyte.
constexpr std::size_t kMostPoints = 12000;
constexpr std::size_t kMostPoses = 3000;
constexpr std::size_t kMostSteps = 12000;
constexpr std::size_t kMostClosures = 5000;

/// Keeps at most `most` groups, evenly spread, and the first and last among them.
template <class Item>
bool thin(std::vector<Item>& items, std::size_t most, std::size_t group = 1) {
  const std::size_t count = items.size() / group;
  if (count <= most) return false;
  std::vector<Item> kept;
  for (std::size_t i = 0; i < most; ++i) {
    const auto first =
        items.begin() + static_cast<std::ptrdiff_t>(i * (count - 1) / (most - 1) * group);
    kept.insert(kept.end(), first, first + static_cast<std::ptrdiff_t>(group));
  }
  items = std::move(kept);
  return true;
}

}  // namespace

Sketch::Sketch(const Problem& problem) {
  const std::vector<ProblemVariables>& sets = problem.variables;
  std::vector<std::vector<bool>> joins_next(sets.size());
  for (std::size_t set = 0; set < sets.size(); ++set) joins_next[set].resize(sets[set].count());
  for (const ProblemFactors& factors : problem.factors) {
    const auto is_pose = [&](alidade_variable_set set) {
      return sets[set].figure == Figure::kPose;
    };
    if (factors.sets.size() != 2 || !std::ranges::all_of(factors.sets, is_pose)) continue;
    for (std::int64_t i = 0; i < factors.count(); ++i) {
      const Member from{factors.sets[0], factors.variable(i, 0)};
      const Member to{factors.sets[1], factors.variable(i, 1)};
      if (from.set == to.set && std::abs(from.row - to.row) == 1) {
        joins_next[from.set][std::min(from.row, to.row)] = true;
      } else {
        closures.insert(closures.end(), {from, to});
      }
    }
  }

  std::size_t steps = 0;
  for (alidade_variable_set set = 0; set < std::ssize(sets); ++set) {
    if (sets[set].figure == Figure::kNone) continue;
    for (std::int32_t row = 0; row < sets[set].count(); ++row) {
      const bool continues = row > 0 && joins_next[set][row - 1];
      if (continues || joins_next[set][row]) {
        (continues ? trajectories.back() : trajectories.emplace_back()).push_back({set, row});
        ++steps;
      } else {
        (sets[set].figure == Figure::kPoint ? points : poses).push_back({set, row});
      }
    }
  }
  thinned = thin(trajectories, kMostPoses);
  for (Members& run : trajectories) {
    thinned |=
        thin(run, std::max<std::size_t>(2, run.size() * kMostSteps / std::max(steps, kMostSteps)));
  }
  thinned |= thin(closures, kMostClosures, 2);
  thinned |= thin(poses, kMostPoses);
  thinned |= thin(points, kMostPoints);
}

Triple position_of(const ProblemVariables& set, const std::vector<double>& values,
                   std::int32_t row) {
  const double* value = &values[static_cast<std::size_t>(row) * set.size];
  if (set.figure == Figure::kBalCamera) return centre_of(value);
  return {value[0], value[1], set.dimensions == 3 ? value[2] : 0};
}

}  // namespace alidade::host::formats::plot
