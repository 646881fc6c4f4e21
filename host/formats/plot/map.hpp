// A sketch seen from one direction.
#pragma once

#include "host/formats/plot/canvas.hpp"
#include "host/formats/plot/sketch.hpp"

namespace alidade::host::formats::plot {

/// A sketch's members at one state.
struct Scene {
  using Positions = std::vector<Triple>;

  /// `state` has the values of each of the problem's sets.
  Scene(const Sketch& sketch, const Problem& problem,
        const std::vector<const std::vector<double>*>& state);

  std::vector<Positions> trajectories;
  Positions closures, poses, points;
  Positions all_poses;  ///< Those of the trajectories too.
};

struct View {
  /// Along the direction in which the bulk of the scene is thinnest.
  explicit View(const Scene& scene);

  Triple right{1, 0, 0}, up{0, 1, 0};
  std::string name;
};

/// Fits the bulk of the scene into the box; strays are counted, not shown.
void draw_map(Canvas& canvas, const Box& box, const Scene& scene, const View& view);

}  // namespace alidade::host::formats::plot
