// Cameras and points can be moved, turned and scaled together at no cost. Holding one pose and one
// coordinate of another takes just those seven freedoms, so the minimum is the same.
#pragma once

#include "host/formats/problem.hpp"
#include "host/formats/rigid.hpp"

namespace alidade::host::formats {

/// Of one connected part.
struct Gauge {
  static constexpr std::int32_t kNone = -1;

  std::int32_t anchor;
  std::int32_t second = kNone;  ///< None if no other camera is anywhere else.
  Triple baseline{};            ///< From the anchor to the second, in the world's axes.
};

/// The factors' first slot is a camera, with its centre in `centres`, and their second a point.
std::vector<Gauge> choose_gauges(const std::vector<Triple>& centres, std::size_t point_count,
                                 std::span<const ProblemFactors> observations);

int longest_axis(const Triple& vector);

}  // namespace alidade::host::formats
