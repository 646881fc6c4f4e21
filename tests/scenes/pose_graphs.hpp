// The public pose graphs in the data folder, and their starts.
#pragma once

#include <array>
#include <string>

#include <alidade/client.hpp>

#include "tests/scenes/data.hpp"

namespace alidade::scenes {

struct PublicPoseGraph {
  const char* name;
  double best;  ///< The cost that Ceres reaches from a chordal start.
  double goal;  ///< Milliseconds on an H100; 0 for none.

  [[nodiscard]] std::filesystem::path file() const {
    return data_folder() / "g2o" / (std::string(name) + ".g2o");
  }
};

constexpr std::array<PublicPoseGraph, 12> kPoseGraphs{{{"intel", 22.5023479, 0},
                                                       {"input_INTEL_g2o", 107.915118, 0},
                                                       {"MIT", 20.5816344, 0},
                                                       {"CSAIL", 20.2775644, 0},
                                                       {"manhattan", 1774.5184, 0},
                                                       {"input_M3500_g2o", 68.9564755, 0},
                                                       {"city10000", 255.992582, 40},
                                                       {"tinyGrid3D", 3.36394081, 0},
                                                       {"smallGrid3D", 229.076892, 0},
                                                       {"parking-garage", 0.61934529, 20},
                                                       {"sphere2500", 363.574834, 30},
                                                       {"cubicle", 1189.95747, 100}}};

/// Ends a solve at its second report: the initialiser's estimate if that is kept, or else one step.
inline alidade_summary only_initialise(Graph& graph, const char* initialiser = "auto") {
  int reports = 0;
  return graph.solve(Options().set("initialiser", initialiser),
                     [&](const alidade_progress&) { return ++reports < 2; });
}

}  // namespace alidade::scenes
