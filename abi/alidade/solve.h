/// Minimises a graph's cost, the sum of its factors' (factors.h).
#ifndef ALIDADE_SOLVE_H
#define ALIDADE_SOLVE_H

#include <stdint.h>

#include <alidade/graph.h>
#include <alidade/options.h>

typedef uint32_t alidade_termination;
enum {
  ALIDADE_CONVERGED = 0,
  ALIDADE_ITERATION_LIMIT = 1,
  ALIDADE_TIME_LIMIT = 2,
  ALIDADE_CANCELLED = 3,
  ALIDADE_STALLED = 4,  ///< No step lowers the cost, though the derivatives say that one should.
  ALIDADE_NO_VALUE = 5  ///< In a batch: the cost is not finite at the start.
};

typedef struct alidade_progress {
  uint32_t struct_size;
  /// 0 reports the stored state, and once more if an initialiser then replaces that.
  int32_t iteration;
  int32_t accepted;  ///< 1 if the step was taken, and for iteration 0.
  int32_t linear_iterations;
  double cost;     ///< Of the graph's state now.
  double damping;  ///< That this step was computed with.
  double quality;  ///< The cost's fall over the fall that was predicted.
  double seconds;  ///< Since alidade_solve() was called.
} alidade_progress;

/// Called on the solving thread after each iteration. It may read the graph's variables; calls that
/// would change the graph fail. Any result but 0 cancels the solve.
typedef int32_t (*alidade_progress_fn)(void* user, const alidade_progress* progress);

/// The strings live as long as the context.
typedef struct alidade_summary {
  uint32_t struct_size;
  alidade_termination termination;
  const char* termination_name;    ///< Such as "converged" or "iteration_limit".
  const char* reason;              ///< A sentence on which test ended the solve.
  const char* linear_solver;       ///< Of the last step, as the option names it; or "none".
  const char* jacobian_precision;  ///< At the end: "double", "float" or "bfloat16".
  const char* initialiser;         ///< Whose estimate the solve started from, or "none".
  double initial_cost;             ///< Before any initialiser.
  double final_cost;               ///< Of the state that the graph now holds.
  int32_t iterations;
  int32_t accepted_iterations;
  int64_t linear_iterations;
  int64_t reduced_size;  ///< The unknowns left after elimination.
  double plan_seconds;
  double solve_seconds;  ///< After planning.
} alidade_summary;

/// Solves `graph` from its present state. `options` are those of the owner "solve". `options`,
/// `progress` and `summary` may be NULL. A limit or a cancel is no failure. However the call ends,
/// the graph holds the best state found. [one thread per context]
ALIDADE_API alidade_status alidade_solve(alidade_graph* graph, const alidade_options* options,
                                         alidade_progress_fn progress, void* user,
                                         alidade_summary* summary, alidade_error** error);

#endif
