#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace alidade::scenes {

constexpr double kTurn = 2 * std::numbers::pi;

/// SplitMix64 with distributions of its own, since the standard library's differ between
/// implementations.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    state_ += 0x9e3779b97f4a7c15;
    std::uint64_t mixed = state_;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return mixed ^ mixed >> 31;
  }

  /// Strictly between 0 and 1.
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }

  int below(int limit) { return static_cast<int>(uniform() * limit); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(kTurn * uniform());
  }

 private:
  std::uint64_t state_;
};

}  // namespace alidade::scenes
