/// Chosen blocks of a graph's Hessian J'PJ (model.h), or of its inverse. The rules in graph.h hold.
#ifndef ALIDADE_BLOCKS_H
#define ALIDADE_BLOCKS_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/graph.h>
#include <alidade/options.h>

typedef struct alidade_block_request {
  uint32_t struct_size;
  alidade_variable_set row_set;
  alidade_variable_set column_set;
  /// For each block, its variable in `row_set` and its variable in `column_set`. If the two sets
  /// are one, a single column asks for diagonal blocks, and NULL for all of them.
  const alidade_array* variables;
  /// Out: a row for each block, which holds its entries by rows, over the two tangent sizes.
  const alidade_array* blocks;
} alidade_block_request;

typedef struct alidade_covariance_info {
  uint32_t struct_size;
  /// The directions that the factors do not determine, such as a free gauge's. Unless it is 0 there
  /// is no covariance, and the blocks are filled with NaN.
  int32_t rank_defect;
  int64_t unknowns;  ///< The coordinates that are free and that a factor in use touches.
} alidade_covariance_info;

/// Marginal covariances at the graph's state, in the coordinates of a step. A fixed coordinate has
/// zeros, and a variable that no factor in use touches has NaN. Bounds play no part. `options` are
/// those of the owner "model", and may be NULL. If `info` is NULL, a rank defect is a failure.
ALIDADE_API alidade_status alidade_graph_covariance(
    alidade_graph* graph, const alidade_options* options, const alidade_block_request* requests,
    int64_t request_count, alidade_covariance_info* info, alidade_error** error);

#endif
