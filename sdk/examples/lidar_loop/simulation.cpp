#include "simulation.hpp"

#include <numbers>
#include <random>

namespace {

using Eigen::AngleAxisd;
using Eigen::Vector3d;

constexpr double kTurn = 2 * std::numbers::pi;
constexpr int kScansPerLap = 80, kScans = 86;

constexpr int kBeams = 32, kFirings = 450;
constexpr double kLowestBeam = -0.4, kHighestBeam = 0.2;  // rad
constexpr double kMostRange = 30, kRangeNoise = 0.02;     // m
/// The share of the rays that end early, on dust.
constexpr double kDust = 0.002;

/// An ellipse of 100 m, over bumps.
Pose pose_at(double angle) {
  const double heading = std::atan2(13 * cos(angle), -19 * sin(angle));
  return Pose(Eigen::Translation3d(19 * cos(angle), 13 * sin(angle), 1.8 + 0.05 * sin(9 * angle)) *
              AngleAxisd(heading, Vector3d::UnitZ()) *
              AngleAxisd(0.03 * sin(7 * angle), Vector3d::UnitY()) *
              AngleAxisd(0.03 * sin(11 * angle), Vector3d::UnitX()));
}

struct Box {
  Box(const Vector3d& centre, const Vector3d& half_sides, double yaw = 0)
      : from_world(AngleAxisd(-yaw, Vector3d::UnitZ()) * Eigen::Translation3d(-centre)),
        half(half_sides) {}

  /// How far a ray goes until it enters; infinite if it never does.
  [[nodiscard]] double hit(const Vector3d& origin, const Vector3d& direction) const {
    const Eigen::Array3d inverse = (from_world.linear() * direction).array().inverse();
    const Eigen::Array3d middle = -(from_world * origin).array() * inverse;
    const double enters = (middle - half * inverse.abs()).maxCoeff();
    const double leaves = (middle + half * inverse.abs()).minCoeff();
    return enters > 0 && enters <= leaves ? enters : INFINITY;
  }

  Pose from_world;
  Eigen::Array3d half;
};

class Yard {
 public:
  Yard() {
    constexpr int kCrates = 24;
    for (int i = 0; i < kCrates; ++i) {
      // To the left and the right of the path in turn.
      const double aside = (i % 2 == 0 ? 1 : -1) * between(3.5, 6);
      const Vector3d place = pose_at(kTurn * i / kCrates) * Vector3d(0, aside, 0);
      const Vector3d half{between(0.4, 1.5), between(0.4, 1.5), between(0.8, 3)};
      boxes_.emplace_back(Vector3d(place.x(), place.y(), 0), half, between(0, kTurn));
    }
  }

  Scan scan(const Pose& pose) {
    Scan result{{}, pose};
    for (int firing = 0; firing < kFirings; ++firing) {
      const double azimuth = kTurn * firing / kFirings;
      for (int beam = 0; beam < kBeams; ++beam) {
        const double rise = std::lerp(kLowestBeam, kHighestBeam, beam / (kBeams - 1.0));
        const Vector3d ray(cos(rise) * cos(azimuth), cos(rise) * sin(azimuth), sin(rise));
        const bool on_mast = std::abs(azimuth - kTurn / 2) < 0.05;
        const double range =
            on_mast ? kCartReach / 2 : measure(pose.translation(), pose.linear() * ray);
        result.points.emplace_back((range * ray).cast<float>());
      }
    }
    return result;
  }

 private:
  double measure(const Vector3d& origin, const Vector3d& direction) {
    double range = INFINITY;
    for (const Box& box : boxes_) range = std::min(range, box.hit(origin, direction));
    if (range > kMostRange) return NAN;
    return between(0, 1) < kDust ? between(0, range) : range + noise_(random_);
  }
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  std::vector<Box> boxes_{{{0, 0, -1}, {33, 25, 1}},                              // the ground
                          {{33, 0, 0}, {1, 25, 4}},   {{-33, 0, 0}, {1, 25, 4}},  // the walls
                          {{0, 25, 0}, {33, 1, 4}},   {{0, -25, 0}, {33, 1, 4}},
                          {{0, 0, 0}, {8, 4, 8}, 0.1}};  // the building
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): every run is the same
  std::normal_distribution<double> noise_{0, kRangeNoise};
};

}  // namespace

std::vector<Scan> simulate_drive() {
  Yard yard;
  std::vector<Scan> scans;
  scans.reserve(kScans);
  // The later scans lie between the first ones.
  for (int i = 0; i < kScans; ++i)
    scans.push_back(yard.scan(pose_at(kTurn * i / (kScansPerLap + 0.5))));
  return scans;
}
