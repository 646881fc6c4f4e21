#pragma once

#include <array>
#include <memory>

#include "host/linear/plan.hpp"
#include "host/pipelines/registration/registration_options.hpp"
#include "host/solver/solve_options.hpp"

namespace alidade::host {

/// (x, y, z, qx, qy, qz, qw)
using PoseValue = std::array<double, 7>;

/// A graph of one pose, with a factor for each of the source's points, of which there is at least
/// one. Pairing the points anew rewrites the factors' constants and leaves the plan as it is.
class PairGraph {
 public:
  struct Fit {
    std::array<double, 36> hessian;  ///< J'J's lower triangle, by columns.
    double squares;                  ///< Of the residuals, weighted by the loss's slope.
  };

  PairGraph(Device& device, Registry& registry, const RegistrationOptions& options,
            std::int32_t count, const PoseValue& start);

  /// On the device, until the next step.
  [[nodiscard]] const double* pose() const { return graph_.variables()[0].values(); }
  /// Residuals count in units of `scale`.
  void write(const Pairs& pairs, double scale);
  /// Takes one step that lowers the cost, if there is any, and returns the pose.
  PoseValue step(const SolveOptions& solve_options);
  Fit fit();

 private:
  const RegistrationOptions* options_;
  Graph graph_;
  std::unique_ptr<Plan> plan_;
};

/// For PairGraph::step.
SolveOptions step_options();

}  // namespace alidade::host
