// Where a landmark starts that is known by its bearings alone.
#pragma once

#include <algorithm>
#include <complex>
#include <span>

namespace alidade::host::formats::g2o {

struct Ray {
  std::uint64_t pose;  ///< Its id.
  std::complex<double> origin;
  double angle;
};

/// Where the first few rays meet: poses drift, so later ones would only mislead. If they do not, a
/// point on the first, beyond every origin. It is never at an origin, where it has no bearing.
inline std::complex<double> meeting_place(std::span<const Ray> rays) {
  constexpr double kEnoughParallax = 0.3;  // sines
  constexpr double kNegligible = 1e-6;
  const Ray& first = rays.front();
  double spread = 0, parallax = kNegligible, depth = 0;
  for (const Ray& ray : rays) spread = std::max(spread, std::abs(ray.origin - first.origin));
  for (const Ray& ray : rays) {
    const double sine = std::sin(ray.angle - first.angle);
    if (std::abs(sine) <= parallax) continue;
    const std::complex<double> baseline = first.origin - ray.origin;
    const double along_first = (baseline * std::polar(1.0, -ray.angle)).imag() / sine;
    const double along_other = (baseline * std::polar(1.0, -first.angle)).imag() / sine;
    if (std::min(along_first, along_other) <= kNegligible * spread) continue;
    depth = along_first;
    parallax = std::abs(sine);
    if (parallax > kEnoughParallax) break;
  }
  const std::complex<double> place = first.origin + std::polar(depth, first.angle);
  if (std::ranges::count(rays, place, &Ray::origin) == 0) return place;
  return first.origin + std::polar(1 + spread, first.angle);
}

}  // namespace alidade::host::formats::g2o
