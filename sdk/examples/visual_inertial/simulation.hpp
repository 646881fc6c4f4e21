// A drone with an IMU and a stereo camera, and what they record on a flight.
#pragma once

#include <array>
#include <vector>

#include <alidade/imu.h>

// What the estimator knows of its sensors. The body has x forward and z up.
constexpr double kGravity[3] = {0, 0, -9.81};
constexpr double kSampleSeconds = 0.005;
constexpr alidade_imu_noise kImuNoise{2e-3, 2e-4};
constexpr double kAccelerometerWalk = 1e-3;                   // m / s^2 / sqrt(s)
constexpr double kGyroscopeWalk = 2e-5;                       // rad / s / sqrt(s)
constexpr double kIntrinsics[5] = {450, 450, 376, 240, 0.2};  // fx, fy, cx, cy, baseline
constexpr double kBodyFromCamera[7] = {0.1, 0.1, 0, -0.5, 0.5, -0.5, 0.5};
constexpr double kPixelNoise = 0.5;
/// The keyframes over which the front end follows a feature at most.
constexpr int kTrackLength = 8;

struct State {
  std::array<double, 7> pose;  // world_from_body
  std::array<double, 3> velocity;
  std::array<double, 6> bias;
};

struct Sample {
  double accelerometer[3], gyroscope[3];
};

struct Observation {
  int track;
  double pixel[3];  // u left, v, u right
};

struct Keyframe {
  std::vector<Sample> samples;  // since the keyframe before
  std::vector<Observation> observations;
  State truth;
};

/// Four keyframes a second.
std::vector<Keyframe> simulate_flight(int keyframes);
