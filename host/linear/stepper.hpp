#pragma once

#include "host/linear/reduced_system.hpp"

namespace alidade::host {

/// The way from the reduced system's solution to a step in all the variables.
class Stepper {
 public:
  explicit Stepper(ReducedSystem& system);

  /// Queues the step into the trial state's steps. `failed`, if given, is as StepKept's.
  void write_step(Damping damping, const std::int32_t* failed, State& trial);
  /// Moves the trial state from the graph's, settles on each eliminated variable's better step, and
  /// returns the new cost. `cost` is the present one. There must be no bounds.
  double take_step(Damping damping, const std::int32_t* failed, double cost, State& trial);

  /// Once the device has been waited for.
  [[nodiscard]] StepSums sums() const;
  [[nodiscard]] StepSums kept_sums() const;

 private:
  using Elimination = ReducedSystem::Elimination;

  /// With a `cost`, vectors are moved at once and eliminated variables are guarded.
  void back_substitute(Damping damping, const std::int32_t* failed, std::optional<double> cost,
                       State& trial);
  [[nodiscard]] Moved moved(alidade_variable_set set, std::int64_t first, bool at_once,
                            State& trial) const;
  [[nodiscard]] double* target(const Elimination& each, State& trial) const;
  [[nodiscard]] bool is_guarded(const Elimination& each, Damping damping) const;
  void move_manifolds(State& trial, bool kept_too) const;

  ReducedSystem* system_;
  Buffer<StepSums> reports_;
  int report_count_ = 0;
};

}  // namespace alidade::host
