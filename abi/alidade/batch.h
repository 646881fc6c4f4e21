/// Many small independent problems, held in one graph and solved in one call. Each has its own
/// damping, its own steps and its own end. The rules in graph.h hold.
#ifndef ALIDADE_BATCH_H
#define ALIDADE_BATCH_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/solve.h>

/// The most coordinates that one problem's step may have.
enum { ALIDADE_MAX_BATCH_UNKNOWNS = 256 };

/// A variable set that the problems share out.
typedef struct alidade_batch_set {
  uint32_t struct_size;
  alidade_variable_set set;
  /// A column with each variable's problem; NULL if variable i is in problem i.
  const alidade_array* problems;
} alidade_batch_set;

typedef struct alidade_batch {
  uint32_t struct_size;
  int32_t problem_count;
  /// Variables of other sets are constants, which any problem may use. No factor may join two
  /// problems.
  const alidade_batch_set* sets;
  int64_t set_count;
  /// Out, each NULL or a column with a row for each problem: two of reals, and two of int32.
  const alidade_array* initial_costs;
  const alidade_array* final_costs;
  const alidade_array* iterations;
  const alidade_array* terminations;
} alidade_batch;

/// Solves each problem by Levenberg-Marquardt. One that cannot be evaluated at its start ends as
/// ALIDADE_NO_VALUE, unchanged, and does not hold up the others. `options` are those of the owner
/// "batch", and may be NULL.
ALIDADE_API alidade_status alidade_solve_batch(alidade_graph* graph, const alidade_options* options,
                                               const alidade_batch* batch, alidade_error** error);

#endif
