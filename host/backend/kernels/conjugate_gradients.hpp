// All that the preconditioned conjugate gradients do between two products.
//
// An executor's together() calls a body with a team. All of the team's threads run the body alike;
// its for_each() and sum() share out the elements, the same way each time, and sum() is a barrier.
#pragma once

#include <cstdint>

#include "host/backend/kernels/fixed_point.hpp"
#include "host/backend/kernels/ladder.hpp"

namespace alidade::host::kernels {

struct TwoSums {
  double first = 0, second = 0;

  ALIDADE_FN TwoSums operator+(const TwoSums& other) const {
    return {first + other.first, second + other.second};
  }
};

template <class T>
struct PcgStep {
  AdvancePcg job;

  template <class Team>
  ALIDADE_FN void operator()(Team& team) const {
    PcgState state = job.start ? PcgState{} : *job.state;
    if (state.done != 0) return;

    double length = 0;
    if (job.start) {
      state.diagonal_sum = team.sum(job.size, [&](std::int64_t i) { return reset(i); }).first;
    } else {
      const double curvature =
          team.sum(job.size, [&](std::int64_t i) { return take_product(i, state.scale); }).first;
      if (!(curvature > 0)) return finish(team, state, false);
      length = state.residual_product / curvature;
      const double gain = length * state.residual_product;
      state.gain += gain;
      ++state.iteration;
      team.for_each(job.size, [&](std::int64_t i) { job.solution[i] += length * direction(i); });
      const bool converged = state.iteration >= job.accuracy.min_iterations &&
                             state.iteration * gain < job.accuracy.tolerance * state.gain;
      if (converged || state.iteration >= job.accuracy.max_iterations) {
        return finish(team, state, converged);
      }
    }

    const TwoSums sums =
        team.sum(job.size, [&](std::int64_t i) { return precondition(i, length); });
    const double enough = job.scaled ? job.damping.factor * job.accuracy.tolerance * state.gain : 0;
    if (!(sums.first > enough)) return finish(team, state, sums.first >= 0);
    const double carry = job.start ? 0 : sums.first / state.residual_product;
    team.for_each(job.size, [&](std::int64_t i) {
      job.residual[i] -= length * job.image[i];
      direction(i) = FixedPoint<T>::tagged(job.preconditioned[i] + carry * direction(i),
                                           job.diagonal[i], state.diagonal_sum);
    });
    state.residual_product = sums.first;
    state.direction_length = sqrt(sums.second) + carry * state.direction_length;
    // By Cauchy and Schwarz, twice, since I - Q Q' lengthens nothing.
    state.scale =
        FixedPoint<T>::scale(sqrt(state.diagonal_sum) * job.widest_factor * state.direction_length);
    if (team.leads()) *job.state = state;
  }

  [[nodiscard]] ALIDADE_FN T& direction(std::int64_t i) const {
    return static_cast<T*>(job.direction)[i];
  }

  [[nodiscard]] ALIDADE_FN TwoSums reset(std::int64_t i) const {
    job.residual[i] = job.right_hand_side[i];
    job.solution[i] = job.image[i] = 0;
    job.product[i] = 0;
    if (job.plain_product != nullptr) job.plain_product[i] = 0;
    direction(i) = 0;
    return {job.diagonal[i], 0};
  }

  /// Completes the direction's image under the damped matrix, and leaves the product clear.
  [[nodiscard]] ALIDADE_FN TwoSums take_product(std::int64_t i, double scale) const {
    const T entry = direction(i);
    double image = static_cast<double>(job.product[i]) /
                       (double{static_cast<T>(scale)} * FixedPoint<T>::gain(entry)) +
                   job.damping.factor * job.damping.weight(job.diagonal[i]) * entry;
    job.product[i] = 0;
    if (job.plain_product != nullptr) {
      image += job.plain_product[i];
      job.plain_product[i] = 0;
    }
    job.image[i] = image;
    return {image * entry, 0};
  }

  /// The new residual is only stored after the barrier, as a block's other threads read the old.
  [[nodiscard]] ALIDADE_FN TwoSums precondition(std::int64_t i, double length) const {
    const BlockRow row = job.block_rows[i];
    double value = 0;
    for (int k = 0; k < row.size; ++k) {
      const std::int32_t column = row.first_column + k + (k < row.split ? 0 : row.jump);
      value += job.inverses[row.offset + k] * (job.residual[column] - length * job.image[column]);
    }
    job.preconditioned[i] = value;
    return {value * (job.residual[i] - length * job.image[i]), value * value * job.diagonal[i]};
  }

  template <class Team>
  ALIDADE_FN void finish(const Team& team, PcgState state, bool converged) const {
    if (!team.leads()) return;
    state.done = 1;
    *job.state = state;
    *job.report = {1, state.iteration, converged ? 1 : 0};
  }
};

template <class Executor>
void run(const Executor& executor, const AdvancePcg& job) {
  with_scalar(job.precision, [&]<class T>(T) { executor.together(job.size, PcgStep<T>{job}); });
}

}  // namespace alidade::host::kernels
