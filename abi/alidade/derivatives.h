/// Checks a factor type's Jacobians against differences along its variables' manifolds.
#ifndef ALIDADE_DERIVATIVES_H
#define ALIDADE_DERIVATIVES_H

#include <stdint.h>

#include <alidade/graph.h>

/// The entry that agrees least.
typedef struct alidade_derivative_report {
  uint32_t struct_size;
  int32_t factor;  ///< In its set; -1 for an empty set.
  int32_t slot;
  int32_t row;
  int64_t column;  ///< Of the step.
  double given;
  double numeric;
  /// Their difference as a share of the largest entry in that column of that factor. Right
  /// Jacobians give less than 1e-6. It is infinite where a value is not finite.
  double error;
} alidade_derivative_report;

/// Checks every factor of a set at the graph's state. [one thread per context]
ALIDADE_API alidade_status alidade_graph_check_derivatives(alidade_graph* graph,
                                                           alidade_factor_set set,
                                                           alidade_derivative_report* report,
                                                           alidade_error** error);

#endif
