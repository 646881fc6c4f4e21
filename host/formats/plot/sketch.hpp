// What is drawn of a problem: an even sample of bounded size, the same for every state.
#pragma once

#include "host/formats/problem.hpp"
#include "host/formats/rigid.hpp"

namespace alidade::host::formats::plot {

struct Sketch {
  struct Member {
    alidade_variable_set set;
    std::int32_t row;
  };
  using Members = std::vector<Member>;

  explicit Sketch(const Problem& problem);

  /// Poses whose ids follow each other and that a factor joins, in runs.
  std::vector<Members> trajectories;
  Members closures;  ///< The other factors between two poses, as pairs.
  Members poses;     ///< Cameras, and poses on no trajectory.
  Members points;
  bool thinned = false;
};

/// Of a variable that is a figure, in the values of its whole set.
Triple position_of(const ProblemVariables& set, const std::vector<double>& values,
                   std::int32_t row);

}  // namespace alidade::host::formats::plot
