// A visual-inertial factor graph that gains keyframes at one end and can lose them at the other.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include <alidade/client.hpp>

#include "simulation.hpp"

class Estimator {
 public:
  /// Starts at a known pose, with a guess of the velocity and the bias.
  Estimator(alidade::Context& context, const State& start);

  void add(const Keyframe& keyframe);
  void solve();
  /// Replaces the oldest keyframe, and the landmarks first seen in it, by a prior on the rest.
  void marginalise_oldest();

  /// The keyframes in the graph, the oldest first.
  [[nodiscard]] std::vector<State> states() const;

 private:
  struct Frame {
    std::int32_t number;  // of its pose, its velocity and its bias, each in its own set
    std::vector<int> new_tracks;
  };

  void append(const State& state);
  void add_priors();
  State add_inertial_factors(const std::vector<Sample>& samples);
  void add_visual_factors(const std::vector<Observation>& observations, const State& state);

  alidade::Graph graph_;
  alidade_variable_set poses_, velocities_, biases_, landmarks_;
  State start_;
  std::deque<Frame> frames_;
  std::unordered_map<int, std::int32_t> landmark_of_track_;
};
