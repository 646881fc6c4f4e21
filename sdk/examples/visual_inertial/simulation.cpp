#include "simulation.hpp"

#include <random>

#include <alidade/poses.hpp>

namespace {

using alidade::Pose3;
using alidade::vec3;
using Rotation = alidade::Quaternion<double>;
using Vector = alidade::Vec3<double>;

constexpr int kSamplesPerKeyframe = 50;
constexpr int kNewTracks = 25;

// A circle, with enough climbing and rocking to tell the biases from gravity.
Vector position(double t) { return {6 * cos(0.3 * t), 6 * sin(0.3 * t), 2 + 0.5 * sin(1.1 * t)}; }
Rotation attitude(double t) {
  return Rotation::exp({0, 0, M_PI / 2 + 0.3 * t}) *
         Rotation::exp({0.3 * sin(1.3 * t), 0.2 * sin(0.7 * t), 0});
}
Vector velocity(double t) { return (position(t + 1e-4) - position(t - 1e-4)) / 2e-4; }

class Flight {
 public:
  Keyframe next() {
    Keyframe frame{};
    for (int k = 0; k < kSamplesPerKeyframe && frames_ > 0; ++k) frame.samples.push_back(sample());
    position(time_).store(frame.truth.pose.data());
    attitude(time_).store(&frame.truth.pose[3]);
    velocity(time_).store(frame.truth.velocity.data());
    accelerometer_bias_.store(frame.truth.bias.data());
    gyroscope_bias_.store(&frame.truth.bias[3]);
    detect(frame.truth.pose.data());
    frame.observations = observe(frame.truth.pose.data());
    ++frames_;
    return frame;
  }

 private:
  struct Track {
    int number, last_frame;
    Vector point;
  };

  Vector noise(double deviation) {
    return deviation * Vector{normal_(random_), normal_(random_), normal_(random_)};
  }
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }

  Sample sample() {
    const double end = time_ + kSampleSeconds;
    const Vector acceleration = (velocity(end) - velocity(time_)) / kSampleSeconds;
    const Vector force = attitude((time_ + end) / 2).rotate_back(acceleration - vec3(kGravity));
    const Vector rate = (attitude(time_).conjugate() * attitude(end)).log() / kSampleSeconds;
    const double root = sqrt(kSampleSeconds);
    Sample made{};
    (force + accelerometer_bias_ + noise(kImuNoise.accelerometer / root)).store(made.accelerometer);
    (rate + gyroscope_bias_ + noise(kImuNoise.gyroscope / root)).store(made.gyroscope);
    accelerometer_bias_ = accelerometer_bias_ + noise(kAccelerometerWalk * root);
    gyroscope_bias_ = gyroscope_bias_ + noise(kGyroscopeWalk * root);
    time_ = end;
    return made;
  }

  void detect(const double* pose) {
    for (int k = 0; k < kNewTracks; ++k) {
      const Vector ray{between(-0.7, 0.7), between(-0.45, 0.45), 1};
      const Vector on_body = Pose3::to_parent(kBodyFromCamera, between(4, 12) * ray);
      tracks_.push_back(
          {frames_ * kNewTracks + k, frames_ + kTrackLength - 1, Pose3::to_parent(pose, on_body)});
    }
  }

  std::vector<Observation> observe(const double* pose) {
    const auto& [fx, fy, cx, cy, baseline] = kIntrinsics;
    std::vector<Observation> seen;
    std::vector<Track> kept;
    for (const Track& track : tracks_) {
      const Vector p = Pose3::from_parent(kBodyFromCamera, Pose3::from_parent(pose, track.point));
      const Vector pixel{fx * p.x / p.z + cx, fy * p.y / p.z + cy,
                         fx * (p.x - baseline) / p.z + cx};
      const bool in_view = p.z > 1 && fabs(pixel.x - cx) < cx && fabs(pixel.y - cy) < cy;
      if (!in_view || frames_ > track.last_frame) continue;
      seen.push_back({track.number, {}});
      (pixel + noise(kPixelNoise)).store(seen.back().pixel);
      kept.push_back(track);
    }
    tracks_ = kept;
    return seen;
  }

  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): the same flight every time
  std::normal_distribution<double> normal_;
  int frames_ = 0;
  double time_ = 0;
  Vector accelerometer_bias_{0.15, -0.1, 0.2};
  Vector gyroscope_bias_{0.01, -0.02, 0.015};
  std::vector<Track> tracks_;
};

}  // namespace

std::vector<Keyframe> simulate_flight(int keyframes) {
  Flight flight;
  std::vector<Keyframe> frames(keyframes);
  for (Keyframe& frame : frames) frame = flight.next();
  return frames;
}
