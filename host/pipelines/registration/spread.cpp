#include "host/pipelines/registration/spread.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace alidade::host {
namespace {

/// The radius is then good to about 5%.
constexpr std::int64_t kSamples = 256;
constexpr std::int64_t kLeastFinite = 32;

double quantile(std::span<double> values, int quarters) {
  const auto middle = values.begin() + std::ssize(values) * quarters / 4;
  std::ranges::nth_element(values, middle);
  return values.empty() ? 0 : *middle;
}

}  // namespace

Spread::Spread(Device& device, PointFields& positions, std::int64_t count) {
  const std::int64_t samples = std::min(count, kSamples);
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

  std::array<Vec3<double>, kSamples> points{};
  std::size_t finite = 0;
  for (std::int64_t i = 0; i < samples; ++i) {
    points.at(finite) = {axes[0][i], axes[1][i], axes[2][i]};
    finite += isfinite(axes[0][i]) && isfinite(axes[1][i]) && isfinite(axes[2][i]) ? 1 : 0;
  }
  is_telling = finite >= kLeastFinite || samples == count;
  if (finite == 0) return;
  finite_count = static_cast<double>(count * finite) / static_cast<double>(samples);

  std::array<double, kSamples> values{};
  const auto list = [&](const auto& value_of) {
    return std::span(values.begin(), std::transform(points.begin(), points.begin() + finite,
                                                    values.begin(), value_of));
  };
  centre = {quantile(list([](const Vec3<double>& point) { return point.x; }), 2),
            quantile(list([](const Vec3<double>& point) { return point.y; }), 2),
            quantile(list([](const Vec3<double>& point) { return point.z; }), 2)};
  const auto distances = list([&](const Vec3<double>& point) { return (point - centre).norm(); });
  radius = quantile({distances.begin(), std::ranges::remove(distances, 0.0).begin()}, 3);
}

}  // namespace alidade::host
