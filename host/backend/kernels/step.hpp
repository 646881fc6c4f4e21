// From the reduced system's solution to a trial state, with the sums that predict its cost.
#pragma once

#include <cstdint>

#include "host/backend/kernels/elimination.hpp"

namespace alidade::host::kernels {

/// Moves one coordinate. One that does not move keeps its bits, whatever they are.
ALIDADE_FN StepSums move_coordinate(double value, double step, double weight, double gain,
                                    double& trial) {
  trial = step == 0 ? value : value + step;
  return {gain, weight * step * step, step == 0 ? 0 : weight * value * value};
}

template <class Stored>
struct StepKeptCoordinate {
  StepKept job;

  ALIDADE_FN StepSums operator()(std::int64_t i) const {
    const bool failed = job.failed != nullptr && *job.failed != 0;
    const double step = failed ? 0 : job.solution[i];
    static_cast<Stored*>(job.direction)[i] = static_cast<Stored>(step);
    return move_coordinate(job.values[i], step, job.damping.weight(job.diagonal[i]),
                           failed ? NAN : step * job.right_hand_side[i], job.trial[i]);
  }
};

template <class Executor>
void run(const Executor& executor, const StepKept& job) {
  with_scalar(job.precision, [&]<class Stored>(Stored) {
    executor.reduce(job.size, StepKeptCoordinate<Stored>{job}, job.report);
  });
}

/// step = -L^-T (Q'r + Q' J_kept x).
template <class Stored, int Size>
struct StepEliminatedVariable {
  StepEliminated job;

  ALIDADE_FN StepSums operator()(std::int64_t variable) const {
    BlockFactor<Size> block;
    block.load(job.blocks, variable);
    const std::int64_t first = variable * Size;
    double step[Size];
    ALIDADE_UNROLL
    for (int k = 0; k < Size; ++k) {
      step[k] = -block.moved[k] - static_cast<const Stored*>(job.blocks.sums)[first + k];
    }
    solve_upper(Size, block.lower, step);
    StepSums sums;
    ALIDADE_UNROLL
    for (int k = 0; k < Size; ++k) {
      sums = sums + move_coordinate(job.values[first + k], step[k],
                                    static_cast<const Stored*>(job.blocks.weights)[first + k],
                                    block.moved[k] * block.moved[k], job.trial[first + k]);
    }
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
