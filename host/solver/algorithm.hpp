// The ways to choose steps.
#pragma once

#include <memory>
#include <optional>

#include "host/solver/endings.hpp"
#include "host/solver/workspace.hpp"

namespace alidade::host {

/// What came of one step.
struct Outcome {
  std::optional<double> cost;  ///< Of the graph's state, if that has changed.
  std::optional<Ending> ending;
  double damping = 0, quality = 0;
  std::int32_t linear_iterations = 0;
  bool finite = true;  ///< Whether the model gave a step at all.
};

class Optimiser {
 public:
  Optimiser() = default;
  Optimiser(const Optimiser&) = delete;
  Optimiser& operator=(const Optimiser&) = delete;
  virtual ~Optimiser() = default;

  /// Tries one step. `cost` is that of the graph's state, which only ever gets better.
  virtual Outcome step(double cost) = 0;
};

/// Each takes a workspace that has been started, and the cost that it started at.
std::unique_ptr<Optimiser> make_levenberg_marquardt(Workspace& work, double cost, double damping);
/// Gauss-Newton is the dogleg without its leg along the gradient.
std::unique_ptr<Optimiser> make_dogleg(Workspace& work, double cost);
std::unique_ptr<Optimiser> make_gradient_descent(Workspace& work);
std::unique_ptr<Optimiser> make_adam(Workspace& work);

}  // namespace alidade::host
