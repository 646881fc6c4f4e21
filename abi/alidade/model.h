/// A graph's linear model, for those who write their own optimiser. The rules in graph.h hold.
///
/// J is the Jacobian of the residuals r by a step, with zeros for fixed coordinates and for factors
/// that are not in use. P has each factor's information times its loss's slope. The gradient of the
/// cost is J'Pr, and its Hessian is taken as J'PJ.
///
/// A *column vector* has `tangent_size` entries for each row of each variable set, set after set.
/// A *row vector* has `residual_size` entries for each factor as it was added, set after set,
/// without the sets that have lost their last factor.
#ifndef ALIDADE_MODEL_H
#define ALIDADE_MODEL_H

#include <stdint.h>

#include <alidade/blocks.h>

typedef struct alidade_model_info {
  uint32_t struct_size;
  int64_t rows;
  int64_t columns;
  double cost;
} alidade_model_info;

/// The cost of the graph's state; NaN if a factor in use has no value there. `options` are those of
/// the owner "model", here and below, and may be NULL.
ALIDADE_API alidade_status alidade_graph_cost(alidade_graph* graph, const alidade_options* options,
                                              double* cost, alidade_error** error);

/// Makes the model at the graph's state. It lasts while the state is stepped, written or restored,
/// until any call to change the graph in another way, solve it or find a covariance, even one that
/// fails. `info` may be NULL.
ALIDADE_API alidade_status alidade_graph_linearize(alidade_graph* graph,
                                                   const alidade_options* options,
                                                   alidade_model_info* info, alidade_error** error);

/// Writes two column vectors, J'Pr and the diagonal of J'PJ. Either may be NULL.
ALIDADE_API alidade_status alidade_graph_gradient(alidade_graph* graph,
                                                  const alidade_array* gradient,
                                                  const alidade_array* hessian_diagonal,
                                                  alidade_error** error);

ALIDADE_API alidade_status alidade_graph_hessian_blocks(alidade_graph* graph,
                                                        const alidade_block_request* requests,
                                                        int64_t request_count,
                                                        alidade_error** error);

/// rows = J columns
ALIDADE_API alidade_status alidade_graph_multiply(alidade_graph* graph,
                                                  const alidade_array* columns,
                                                  const alidade_array* rows, alidade_error** error);

/// columns = J'P rows
ALIDADE_API alidade_status alidade_graph_multiply_transposed(alidade_graph* graph,
                                                             const alidade_array* rows,
                                                             const alidade_array* columns,
                                                             alidade_error** error);

/// Moves the state along its manifolds by a column vector. Fixed coordinates stay, and bounds hold.
ALIDADE_API alidade_status alidade_graph_apply_step(alidade_graph* graph, const alidade_array* step,
                                                    alidade_error** error);

/// Keeps one copy of the state on the device, or returns to it. The copy lasts until variables are
/// added or removed.
ALIDADE_API alidade_status alidade_graph_back_up(alidade_graph* graph, alidade_error** error);
ALIDADE_API alidade_status alidade_graph_restore(alidade_graph* graph, alidade_error** error);

#endif
