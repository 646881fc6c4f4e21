#include "host/linear/cholesky/leaves.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <suitesparse/camd.h>
#include <utility>

namespace alidade::host {
namespace {

/// Of a neighbour, on average. Below this, minimum degree is quick enough.
constexpr double kLeastCrowdedDegree = 100;
constexpr double kMostLeafShare = 0.1;

}  // namespace

Leaves::Leaves(const Adjacency& graph) {
  // Minimum degree sets the densest blocks aside, such as a camera that all images share.
  const double dense = CAMD_DEFAULT_DENSE * std::sqrt(graph.count());
  double squares = 0;
  for (std::int32_t block = 0; block < graph.count(); ++block) {
    const auto degree = static_cast<double>(graph.of(block).size());
    squares += degree * std::min(degree, dense);
  }
  const double crowding = squares / std::max(graph.starts.back(), 1);
  if (crowding < kLeastCrowdedDegree) return;

  constexpr std::int32_t kLeaf = -1;
  std::vector<std::int32_t> places(graph.count());
  std::vector<std::int32_t> fewest_first(graph.count());
  std::iota(fewest_first.begin(), fewest_first.end(), 0);
  std::ranges::stable_sort(fewest_first, {},
                           [&](std::int32_t block) { return graph.of(block).size(); });
  for (const std::int32_t block : fewest_first) {
    const auto near = graph.of(block);
    if (static_cast<double>(near.size()) >= kMostLeafShare * crowding) break;
    if (std::ranges::none_of(near, [&](std::int32_t other) { return places[other] == kLeaf; }))
      places[block] = kLeaf;
  }
  for (std::int32_t block = 0; block < graph.count(); ++block) {
    if (places[block] != kLeaf) places[block] = static_cast<std::int32_t>(others.size());
    (places[block] == kLeaf ? blocks : others).push_back(block);
  }
  if (blocks.empty()) return;

  std::vector<std::int32_t> joined_to(others.size(), -1);
  for (std::int32_t place = 0; place < std::ssize(others); ++place) {
    const auto join = [&](std::int32_t block) {
      const std::int32_t other = places[block];
      if (other < place && std::exchange(joined_to[other], place) != place)
        remainder.pairs.push_back({place, other});
    };
    remainder.sizes.push_back(graph.sizes[others[place]]);
    for (const std::int32_t block : graph.of(others[place])) {
      if (places[block] == kLeaf) {
        std::ranges::for_each(graph.of(block), join);
      } else {
        join(block);
      }
    }
  }
}

}  // namespace alidade::host
