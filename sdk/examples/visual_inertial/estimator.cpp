#include "estimator.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>

#include <alidade/poses.hpp>

namespace {

using alidade::matrix;
using alidade::Pose3;
using Numbers = alidade::Graph::Numbers;

/// An array of numbers as a matrix of one row.
template <class Array>
alidade_array row(const Array& values) {
  return matrix(std::data(values), 1, std::ssize(values));
}
alidade_array row(const double& value) { return matrix(&value, 1, 1); }

alidade_array no_rows(int columns) { return matrix<double>(nullptr, 0, columns); }

constexpr double information(double deviation) { return 1 / (deviation * deviation); }

std::array<double, 3> triangulate(const State& state, const double* pixel) {
  const auto& [fx, fy, cx, cy, baseline] = kIntrinsics;
  const double depth = fx * baseline / std::max(pixel[0] - pixel[2], 1.0);
  const auto seen = depth * alidade::vec3((pixel[0] - cx) / fx, (pixel[1] - cy) / fy, 1.0);
  std::array<double, 3> point{};
  Pose3::to_parent(state.pose.data(), Pose3::to_parent(kBodyFromCamera, seen)).store(point.data());
  return point;
}

}  // namespace

Estimator::Estimator(alidade::Context& context, const State& start)
    : graph_(context),
      poses_(graph_.add_variables(no_rows(7), "se3")),
      velocities_(graph_.add_variables(no_rows(3))),
      biases_(graph_.add_variables(no_rows(6))),
      landmarks_(graph_.add_variables(no_rows(3))),
      start_(start) {}

void Estimator::add(const Keyframe& keyframe) {
  State state = start_;
  if (frames_.empty()) {
    append(state);
    add_priors();
  } else {
    state = add_inertial_factors(keyframe.samples);
  }
  add_visual_factors(keyframe.observations, state);
}

void Estimator::solve() {
  const alidade_summary summary = graph_.solve();
  if (summary.termination != ALIDADE_CONVERGED) throw std::runtime_error(summary.reason);
}

void Estimator::marginalise_oldest() {
  const Frame& oldest = frames_.front();
  Numbers landmarks;
  for (const int track : oldest.new_tracks) {
    landmarks.push_back(landmark_of_track_.extract(track).mapped());
  }
  graph_.marginalise({{poses_, {oldest.number}},
                      {velocities_, {oldest.number}},
                      {biases_, {oldest.number}},
                      {landmarks_, landmarks}});
  frames_.pop_front();
}

std::vector<State> Estimator::states() const {
  std::vector<State> all(frames_.size());
  const auto read = [&](alidade_variable_set set, auto member) {
    const std::vector<double> values = graph_.values(set);
    for (std::size_t i = 0; i < all.size(); ++i) {
      auto& to = all[i].*member;
      std::copy_n(&values[frames_[i].number * to.size()], to.size(), to.begin());
    }
  };
  read(poses_, &State::pose);
  read(velocities_, &State::velocity);
  read(biases_, &State::bias);
  return all;
}

// The three sets gain and lose variables together, so they hand out the same numbers.
void Estimator::append(const State& state) {
  graph_.append_variables(velocities_, row(state.velocity));
  graph_.append_variables(biases_, row(state.bias));
  frames_.push_back({graph_.append_variables(poses_, row(state.pose)).front(), {}});
}

void Estimator::add_priors() {
  const Numbers first{frames_.front().number};
  const auto add = [&](const char* type, alidade_variable_set set, const alidade_array& mean,
                       int residual_size, double deviation) {
    const auto prior =
        graph_.add_factors(type, {set}, row(first), {{"measurement", mean}}, residual_size);
    graph_.set_information(prior, row(information(deviation)));
  };
  add("se3.prior", poses_, row(start_.pose), 0, 1e-4);
  add("vector.prior", velocities_, row(start_.velocity), 3, 10);
  add("vector.prior", biases_, row(start_.bias), 6, 0.5);
}

/// Appends the state that the samples lead to, and returns it.
State Estimator::add_inertial_factors(const std::vector<Sample>& samples) {
  State state = states().back();
  alidade_imu_interval interval = alidade_imu_begin(state.bias.data());
  bool valid = true;
  for (const auto& [accelerometer, gyroscope] : samples) {
    valid =
        valid && alidade_imu_add(&interval, accelerometer, gyroscope, kSampleSeconds, kImuNoise);
  }
  double weights[9 * 9];
  if (!valid || !alidade_imu_information(&interval, weights)) {
    throw std::runtime_error("the IMU's samples are missing or not finite");
  }
  alidade_imu_predict(&interval, kGravity, state.pose.data(), state.velocity.data());

  const std::int32_t i = frames_.back().number;
  append(state);
  const std::int32_t j = frames_.back().number;
  const auto motion =
      graph_.add_factors("imu.preintegrated", {poses_, velocities_, biases_, poses_, velocities_},
                         row(Numbers{i, i, i, j, j}),
                         {{"gravity", row(kGravity)},
                          {"duration", row(interval.duration)},
                          {"delta_position", row(interval.delta_position)},
                          {"delta_rotation", row(interval.delta_rotation)},
                          {"delta_velocity", row(interval.delta_velocity)},
                          {"bias", row(interval.bias)},
                          {"by_bias", row(interval.by_bias)}});
  graph_.set_information(motion, row(weights));

  const auto walk = graph_.add_factors("imu.bias_walk", {biases_, biases_}, row(Numbers{i, j}),
                                       {{"duration", row(interval.duration)}});
  constexpr double kForce = information(kAccelerometerWalk);
  constexpr double kRate = information(kGyroscopeWalk);
  graph_.set_information(walk, row(std::array{kForce, kForce, kForce, kRate, kRate, kRate}));
  return state;
}

void Estimator::add_visual_factors(const std::vector<Observation>& observations,
                                   const State& state) {
  Frame& frame = frames_.back();
  std::vector<std::array<double, 3>> points;
  for (const auto& [track, pixel] : observations) {
    if (landmark_of_track_.contains(track)) continue;
    frame.new_tracks.push_back(track);
    points.push_back(triangulate(state, pixel));
  }
  const Numbers added = graph_.append_variables(
      landmarks_, alidade_matrix(points.data(), ALIDADE_FLOAT64, std::ssize(points), 3));
  for (std::size_t k = 0; k < added.size(); ++k) landmark_of_track_[frame.new_tracks[k]] = added[k];

  Numbers variables;
  std::vector<double> pixels;
  for (const auto& [track, pixel] : observations) {
    variables.insert(variables.end(), {frame.number, landmark_of_track_.at(track)});
    pixels.insert(pixels.end(), std::begin(pixel), std::end(pixel));
  }
  const auto seen = graph_.add_factors("stereo.mounted", {poses_, landmarks_}, matrix(variables, 2),
                                       {{"pixel", matrix(pixels, 3)},
                                        {"intrinsics", row(kIntrinsics)},
                                        {"offset", row(kBodyFromCamera)}});
  graph_.set_information(seen, row(information(kPixelNoise)));
}
