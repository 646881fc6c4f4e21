// Clouds that are only positions.
#pragma once

#include <Eigen/Core>

#include "tests/support/points.hpp"

namespace alidade::test {

using Positions = std::vector<Eigen::Vector3d>;

/// With a field "row" that numbers them.
inline std::vector<TypedNumbers> fields_of(const Positions& points,
                                           alidade_element_type type = ALIDADE_FLOAT32) {
  std::vector<TypedNumbers> fields{
      {"x", type, {}}, {"y", type, {}}, {"z", type, {}}, {"row", ALIDADE_INT32, {}}};
  for (const Eigen::Vector3d& point : points) {
    for (int k = 0; k < 3; ++k) fields[k].values.push_back(point[k]);
    fields[3].values.push_back(fields[3].values.size());
  }
  return fields;
}

inline Eigen::Vector3d noise(scenes::Random& random, double deviation) {
  return deviation * Eigen::Vector3d{random.normal(), random.normal(), random.normal()};
}

struct Neighbour {
  double squared;
  std::int32_t row;

  auto operator<=>(const Neighbour&) const = default;
};

/// By comparing with every point, in the arithmetic that plugin/index.h defines. A k of 0 is all.
template <class T>
std::vector<Neighbour> nearest_of(const Positions& points, const Eigen::Vector3d& query,
                                  std::size_t k, double max_distance = INFINITY) {
  std::vector<Neighbour> found;
  for (std::int32_t row = 0; query.allFinite() && row < std::ssize(points); ++row) {
    const auto gap = [&](int axis) {
      return static_cast<T>(points[row][axis]) - static_cast<T>(query[axis]);
    };
    const T squared = std::fma(gap(2), gap(2), std::fma(gap(1), gap(1), gap(0) * gap(0)));
    if (points[row].allFinite() && squared <= max_distance * max_distance)
      found.push_back({squared, row});
  }
  const auto end =
      found.begin() + static_cast<std::ptrdiff_t>(k > 0 ? std::min(k, found.size()) : found.size());
  std::partial_sort(found.begin(), end, found.end());
  found.erase(end, found.end());
  return found;
}

}  // namespace alidade::test
