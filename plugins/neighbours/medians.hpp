// A curve leaves a surface and comes back elsewhere, so its boxes overlap. On the CPU, where each
// box that a query opens counts, stretches of it are arranged again by cuts at medians.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "teams.hpp"

namespace alidade::neighbours {

template <class T>
struct Numbered {
  clouds::Triple<T> position;
  std::int32_t row;
};

/// Across the longest side, after a power of two of points, so that cuts fall between boxes. Copies
/// of a point stay in the order of their rows, which lets a search pass over them.
template <class T>
void cut_at_medians(std::span<Numbered<T>> points) {
  if (points.size() <= Team<kernel::Cpu>::kWidth) return;
  clouds::Triple<T> low = points[0].position;
  clouds::Triple<T> high = low;
  for (const Numbered<T>& point : points) {
    for (int k = 0; k < 3; ++k) {
      low[k] = std::min(low[k], point.position[k]);
      high[k] = std::max(high[k], point.position[k]);
    }
  }
  const std::array sides{high[0] - low[0], high[1] - low[1], high[2] - low[2]};
  const auto axis = static_cast<int>(std::ranges::max_element(sides) - sides.begin());
  const std::size_t half = std::bit_floor(points.size() - 1);
  std::ranges::nth_element(points, points.begin() + half, {}, [axis](const Numbered<T>& point) {
    return std::pair(point.position[axis], point.row);
  });
  cut_at_medians(points.first(half));
  cut_at_medians(points.subspan(half));
}

template <class T>
void tighten(const kernel::Cpu& threads, const clouds::Vectors<T>& positions,
             std::span<std::int32_t> order) {
  constexpr std::int64_t kStretch = 1 << 16;  // with 4096, queries open a third more leaves
  const auto finite = std::ranges::partition_point(
      order, [&](std::int32_t row) { return positions[row].is_finite(); });
  const std::int64_t count = finite - order.begin();
  auto* points = kernel::scratch<Numbered<T>>(threads.host(), count);
  threads.for_each_range(count, kStretch, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) points[i] = {positions[order[i]], order[i]};
    cut_at_medians(std::span(points + begin, points + end));
    for (std::int64_t i = begin; i < end; ++i) order[i] = points[i].row;
  });
}

}  // namespace alidade::neighbours
