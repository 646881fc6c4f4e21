// From the reduced system's solution to a trial state, with the sums that predict its cost.
#pragma once

#include <cstdint>

#include "host/backend/kernels/step_guard.hpp"

namespace alidade::host::kernels {

/// Moves one coordinate, or only notes its step. One that does not move keeps its bits.
ALIDADE_FN StepSums move_coordinate(double value, double step, double weight, Damping damping,
                                    double gain, bool adds, double& trial) {
  trial = adds ? value : 0;
  if (step == 0) return {gain};
  trial += step;
  const double norm = weight * step * step;
  // The weight may have been rounded to float.
  return {gain,
          damping.factor * norm,
          norm,
          weight * value * value,
          fabs(step / value),
          !damping.uniform && weight <= 1.001 * damping.floor};
}

template <class Stored>
struct StepKeptCoordinate {
  StepKept job;

  ALIDADE_FN StepSums operator()(std::int64_t i) const {
    const bool failed = job.failed != nullptr && *job.failed != 0;
    const double step = failed ? 0 : job.solution[i];
    static_cast<Stored*>(job.direction)[i] = static_cast<Stored>(step);
    const Moved& moved = job.moved;
    const double value = moved.adds ? moved.values[i]
                                    : moved.magnitude(i / job.size, static_cast<int>(i % job.size));
    return move_coordinate(value, step, job.damping.weight(job.diagonal[i]), job.damping,
                           failed ? NAN : step * job.right_hand_side[i], moved.adds, moved.to[i]);
  }
};

template <class Executor>
void run(const Executor& executor, const StepKept& job) {
  with_scalar(job.precision, [&]<class Stored>(Stored) {
    executor.reduce(std::int64_t{job.count} * job.size, StepKeptCoordinate<Stored>{job},
                    job.report);
  });
}

/// step = -L^-T (Q'r + Q' J_kept x)
template <class Stored, int Size>
struct StepEliminatedVariable {
  StepEliminated job;

  ALIDADE_FN StepSums operator()(std::int64_t variable) const {
    BlockFactor<Size> block;
    block.load(job.blocks, variable);
    const std::int64_t first = variable * Size;
    const Damping damping{job.blocks.damping(variable, job.damping.factor), job.damping.floor,
                          job.damping.uniform};
    double values[Size];
    double weights[Size];
    double step[Size];
    ALIDADE_UNROLL
    for (int k = 0; k < Size; ++k) {
      values[k] = job.moved.magnitude(variable, k);
      weights[k] = static_cast<const Stored*>(job.blocks.weights)[first + k];
      step[k] = -block.moved[k] - static_cast<const Stored*>(job.blocks.sums)[first + k];
    }
    solve_upper(Size, block.lower, step);

    StepSums sums;
    double trial[Size];
    ALIDADE_UNROLL
    for (int k = 0; k < Size; ++k) {
      sums = sums + move_coordinate(values[k], step[k], weights[k], damping,
                                    block.moved[k] * block.moved[k], job.moved.adds, trial[k]);
    }
    guard_step(block, weights, step, damping.factor, job.least_difference,
               GuardRecord(job.blocks, variable), trial);
    ALIDADE_UNROLL
    for (int k = 0; k < Size; ++k) job.moved.to[first + k] = trial[k];
    return sums;
  }
};

template <class Executor>
void run(const Executor& executor, const StepEliminated& job) {
  with_scalar(job.precision, [&]<class Stored>(Stored) {
    with_eliminated_size(job.blocks.size, [&](auto size) {
      executor.reduce(job.blocks.count, StepEliminatedVariable<Stored, decltype(size)::value>{job},
                      job.report);
    });
  });
}

}  // namespace alidade::host::kernels
