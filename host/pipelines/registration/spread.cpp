#include "host/pipelines/registration/spread.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace alidade::host {
namespace {

using Point = std::array<double, 3>;

/// The distinct, finite points among so many.
std::vector<Point> sample_of(Device& device, PointFields& positions, std::int64_t count,
                             std::int64_t samples) {
  const auto rows = device.allocate_report<std::int32_t>(samples);
  // Steps of the golden ratio fall into step with no scanner's rings.
  for (std::int64_t i = 0; i < samples; ++i) {
    const std::uint64_t share = static_cast<std::uint32_t>(i * 0x9e3779b9U);
    rows.data()[i] = static_cast<std::int32_t>(samples == count ? i : share * count >> 32);
  }
  const auto taken = device.allocate_report<double>(3 * samples);
  const std::array axes{taken.data(), taken.data() + samples, taken.data() + 2 * samples};
  for (int k = 0; k < 3; ++k) {
    StridedMatrix from = positions.find(kPositionNames.at(k))->matrix;
    from.rows = samples;
    device.run(CopyMatrix{from, matrix_of(axes.at(k), samples, 1), {rows.data()}});
  }
  device.wait();

  std::vector<Point> points;
  points.reserve(samples);
  for (std::int64_t i = 0; i < samples; ++i) {
    const Point point{axes[0][i], axes[1][i], axes[2][i]};
    if (isfinite(point[0]) && isfinite(point[1]) && isfinite(point[2])) points.push_back(point);
  }
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points;
}

template <class Value>
double quartile(const std::vector<Point>& points, int quarters, const Value& value_of) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), value_of);
  const auto place = values.begin() + std::ssize(values) * quarters / 4;
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

Spread::Spread(Device& device, PointFields& positions) {
  constexpr std::int64_t kSamples = 256;  // the radius is then good to about 5%
  constexpr std::int64_t kEnough = 64;
  const std::int64_t all = positions.find("x")->matrix.rows;
  std::int64_t samples = std::min(all, kSamples);
  std::vector<Point> points = sample_of(device, positions, all, samples);
  while (std::ssize(points) < kEnough && samples < all) {
    samples = std::min(all, 8 * samples);
    points = sample_of(device, positions, all, samples);
  }
  if (points.empty()) return;
  count = static_cast<double>(all * std::ssize(points)) / static_cast<double>(samples);
  const auto median = [&](int axis) {
    return quartile(points, 2, [axis](const Point& point) { return point.at(axis); });
  };
  centre = {median(0), median(1), median(2)};
  radius =
      quartile(points, 3, [&](const Point& point) { return (vec3(point.data()) - centre).norm(); });
}

double grain_for(const Spread& source, const Spread& target) {
  constexpr double kGrainsInRadius = 25;
  if (target.radius == 0) return 1;
  const double own =
      std::clamp(std::max(target.radius / kGrainsInRadius, target.spacing()), 1e-20, 1e29);
  const double second_digit = std::pow(10, std::floor(std::log10(own)) - 1);
  double grain = std::round(own / second_digit) / (1 / second_digit);
  const double wanted =
      std::max({source.radius / kGrainsInRadius, source.spacing(), target.spacing(), 1e-20});
  while (source.radius > 0 && grain > 1.6 * wanted) grain /= 2;
  return grain;
}

}  // namespace alidade::host
