// A spinning LiDAR on a cart, which drives a little more than once round a building in a yard.
#pragma once

#include <vector>

#include <Eigen/Geometry>

/// Stored by rows, as Alidade takes a matrix.
using Pose = Eigen::Transform<double, 3, Eigen::Isometry, Eigen::RowMajor>;
using Points = std::vector<Eigen::Vector3f>;

/// Nearer returns are from the cart itself.
constexpr double kCartReach = 1;

struct Scan {
  Points points;  ///< In the sensor's frame, with x forward and z up. NaN where no light came back.
  Pose truth;     ///< world_from_sensor
};

/// The ground is at z = 0, and the yard's walls are at x = ±32 and y = ±24.
std::vector<Scan> simulate_drive();
