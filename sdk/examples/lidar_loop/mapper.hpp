// Odometry from scan to scan, loop closures, and a pose graph over both.
#pragma once

#include <alidade/client.hpp>

#include "simulation.hpp"

class Mapper {
 public:
  /// `start` is the first scan's pose, which anchors the map.
  Mapper(alidade::Context& context, const Pose& start);

  /// Filters a scan, and registers it to the one before.
  void add(const Points& points);
  /// Registers each scan to an old one that it has come back to. Returns how many there were.
  int find_loops();
  /// Spreads the drift that the loops show over the path.
  void optimise();

  [[nodiscard]] const std::vector<Pose>& path() const { return path_; }
  /// All the scans at their poses, thinned.
  [[nodiscard]] alidade::Cloud map() const;

 private:
  /// Adds an edge, unless the scans do not fix one.
  alidade_alignment connect(int target, int source, const Pose& guess);

  alidade::Context* context_;
  alidade::Registration registration_;
  std::vector<alidade::Cloud> scans_;
  std::vector<Pose> path_;  // world_from_sensor
  Pose last_motion_ = Pose::Identity();
  // A row for each edge.
  std::vector<std::int32_t> ends_;
  std::vector<double> motions_, information_;
};
