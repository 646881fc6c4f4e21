// Levenberg-Marquardt with a thread for each small problem.
#pragma once

#include <cfloat>
#include <cstdint>

#include "host/backend/batch_operations.hpp"
#include "host/backend/kernels/each.hpp"
#include "host/backend/kernels/small_cholesky.hpp"
#include "host/backend/kernels/tile.hpp"
#include "host/backend/step_rules.hpp"

namespace alidade::host::kernels {

ALIDADE_FN Lowest element(const FindProblems& job, std::int64_t i) {
  const std::int32_t problem = job.problem_of_variable[job.index[i]];
  if (job.first) job.problems[i] = problem;
  if (job.problems[i] == problem) return {};
  return {job.origin != nullptr ? job.origin[i] : static_cast<std::int32_t>(i)};
}

struct SumProblemCost {
  SumProblemCosts job;

  ALIDADE_FN void operator()(std::int64_t problem) const {
    double squares = 0;
    ALIDADE_LOAD_AHEAD(8)
    for (std::int32_t i = job.starts[problem]; i < job.starts[problem + 1]; ++i) {
      const double* residual = job.residuals + std::int64_t{job.order[i]} * job.rows;
      for (int row = 0; row < job.rows; ++row) squares += residual[row] * residual[row];
    }
    job.states[problem].trial_cost += squares / 2;
  }
};

template <class Executor>
void run(const Executor& executor, const SumProblemCosts& job) {
  executor.for_each(job.count, SumProblemCost{job}, 64);
}

/// Ends a problem unless `termination` is negative, and returns 1 if it goes on.
ALIDADE_FN std::int64_t conclude(ProblemState& state, int termination, const BatchRules& rules) {
  if (termination < 0 && state.cost == 0) termination = ALIDADE_CONVERGED;
  if (termination < 0 && state.iterations >= rules.max_iterations) {
    termination = ALIDADE_ITERATION_LIMIT;
  }
  state.termination = termination;
  state.running = termination < 0;
  state.trial_cost = 0;
  return state.running ? 1 : 0;
}

ALIDADE_FN std::int64_t element(const StartProblems& job, std::int64_t problem) {
  ProblemState& state = job.states[problem];
  state.initial_cost = state.cost = state.trial_cost;
  state.damping = job.rules.initial_damping;
  state.growth = 2;
  state.accepted = isfinite(state.cost);
  return conclude(state, state.accepted ? -1 : int{ALIDADE_NO_VALUE}, job.rules);
}

ALIDADE_FN void element(const FindMagnitudes& job, std::int64_t i) {
  job.moved.to[i] =
      job.moved.magnitude(i / job.tangent_size, static_cast<int>(i % job.tangent_size));
}

struct SolveProblem {
  SolveProblems job;

  ALIDADE_FN void operator()(std::int64_t problem) const {
    const auto [first_entry, first_unknown, size] = job.layouts[problem];
    const std::int32_t* columns = job.columns + first_unknown;
    ProblemState& state = job.states[problem];
    if (!state.running) {
      for (int k = 0; k < size; ++k) job.steps[columns[k]] = 0;
      return;
    }

    const Damping damping{state.damping, kLeastFloor};
    double* matrix = job.matrices + first_entry;
    double* step = job.work + first_unknown;
    for (int k = 0; k < size; ++k) {
      matrix[k + k * size] += damping.factor * damping.weight(job.diagonal[columns[k]]);
      step[k] = job.right_hand_side[columns[k]];
    }
    factorise(size, matrix, 1e-15);
    solve_lower(size, matrix, step);
    solve_upper(size, matrix, step);

    double gain = 0;
    double step_norm = 0;
    double state_norm = 0;
    for (int k = 0; k < size; ++k) {
      const std::int32_t column = columns[k];
      job.steps[column] = step[k];
      if (step[k] == 0) continue;
      gain += step[k] * job.right_hand_side[column];
      step_norm += job.diagonal[column] * step[k] * step[k];
      state_norm += job.diagonal[column] * job.magnitudes[column] * job.magnitudes[column];
    }
    state.damped = damping.factor * step_norm;
    state.predicted = (gain + state.damped) / 2;
    state.step_share = sqrt(step_norm / state_norm);
  }
};

template <class Executor>
void run(const Executor& executor, const SolveProblems& job) {
  executor.for_each(job.count, SolveProblem{job}, 64);
}

ALIDADE_FN std::int64_t element(const JudgeProblems& job, std::int64_t problem) {
  ProblemState& state = job.states[problem];
  state.accepted = false;
  if (!state.running) return 0;
  ++state.iterations;
  const double fall = state.cost - state.trial_cost;
  const double quality = fall / state.predicted;
  // Heavy damping shrinks any step, so a small one counts only if it was hardly damped.
  const bool undamped = state.damped <= state.predicted / 10 || state.damping <= kLeastDamping;
  const bool small = fmax(state.predicted, fall) <= job.rules.cost_tolerance * state.cost ||
                     state.step_share <= job.rules.step_tolerance;
  const bool at_rounding = state.predicted * fmax(state.damping, 1.0) <= 1e-14 * state.cost ||
                           state.step_share * fmax(state.damping, 1.0) <= 1e-14;

  // A step that a bound has cut short can gain much less than was predicted, and still be good.
  state.accepted = fall > 0;
  if (state.accepted) {
    state.cost = state.trial_cost;
    state.damping = fmax(state.damping * damping_fall(quality), kLeastDamping);
    state.growth = 2;
  } else {
    state.damping *= state.growth;
    state.growth *= 2;
  }
  // Where the cost and the state vanish together, no step is small beside them.
  const bool vanished = state.cost <= DBL_EPSILON * DBL_EPSILON * fmin(state.initial_cost, 1.0);
  state.verdicts = small && undamped ? state.verdicts + 1 : 0;
  if (state.verdicts >= (job.bounded && state.accepted ? kVerdictsWithBounds : 1) ||
      (at_rounding && !state.accepted) || vanished) {
    return conclude(state, ALIDADE_CONVERGED, job.rules);
  }
  return conclude(state, state.damping > kStallDamping ? int{ALIDADE_STALLED} : -1, job.rules);
}

ALIDADE_FN void element(const AcceptProblems& job, std::int64_t i) {
  if (job.states[job.problem_of_variable[i / job.size]].accepted) job.values[i] = job.trial[i];
}

}  // namespace alidade::host::kernels
