// What a back end does to run Levenberg-Marquardt on many small problems side by side. They are
// the diagonal blocks of one system. Pointers and reports are as in schur_operations.hpp.
#pragma once

#include <cstdint>

#include <alidade/solve.h>

#include "host/backend/schur_operations.hpp"

namespace alidade::host {

/// Where one problem's numbers are.
struct ProblemLayout {
  std::int64_t first_entry;  ///< Of its dense matrix.
  std::int32_t first_unknown, size;
};

/// The first four members are results, which are read as columns.
struct ProblemState {
  double initial_cost, cost;
  std::int32_t iterations, termination;

  double trial_cost, damping, growth;
  double predicted, damped;  ///< The step's gain, and the damping's share of twice that.
  double step_share;         ///< Its length over the state's, both as D measures them.
  std::int32_t verdicts;     ///< The last steps in a row that found convergence.
  bool running, accepted;
};

/// Each factor's problem, by its variable in one slot. Unless that is the `first`, it is checked.
struct FindProblems {
  std::int32_t count;
  const std::int32_t *index, *problem_of_variable;
  bool first;
  std::int32_t* problems;
  const std::int32_t* origin;
  Lowest* report;  ///< The first factor that joins two problems.
};

/// Adds one range of factors' costs to each problem's `trial_cost`.
struct SumProblemCosts {
  std::int32_t count, rows;
  const std::int32_t *starts, *order;
  const double* residuals;
  ProblemState* states;
};

struct BatchRules {
  std::int32_t max_iterations;
  double cost_tolerance, step_tolerance, initial_damping;
};

/// Takes each `trial_cost` as the starting cost, and reports how many problems are to be run.
struct StartProblems {
  std::int32_t count;
  BatchRules rules;
  ProblemState* states;
  std::int64_t* report;
};

/// Writes each coordinate's Moved::magnitude.
struct FindMagnitudes {
  std::int64_t count;
  std::int32_t tangent_size;
  Moved moved;
};

/// Solves each running problem's damped system. Others get a step of zero.
struct SolveProblems {
  std::int32_t count;
  const ProblemLayout* layouts;
  const std::int32_t* columns;  ///< Of each problem's unknowns, in the three vectors.
  double *matrices, *work;
  const double *right_hand_side, *diagonal, *magnitudes;
  double* steps;
  ProblemState* states;
};

/// Accepts or rejects each step, and reports how many problems are still running.
struct JudgeProblems {
  std::int32_t count;
  BatchRules rules;
  bool bounded;
  ProblemState* states;
  std::int64_t* report;
};

/// Copies the values of the variables whose problem accepted its step.
struct AcceptProblems {
  std::int64_t count;
  std::int32_t size;
  const std::int32_t* problem_of_variable;
  const ProblemState* states;
  const double* trial;
  double* values;
};

}  // namespace alidade::host
