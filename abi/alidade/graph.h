/// A factor graph: sets of variables and sets of factors, held on the context's device.
///
/// Arrays may be on the host or on that device, with any strides. A matrix of one column may also
/// be given with rank 1. A set holds up to ALIDADE_MAX_COUNT members, numbered from 0.
#ifndef ALIDADE_GRAPH_H
#define ALIDADE_GRAPH_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/context.h>
#include <alidade/factor_shape.h>

typedef struct alidade_graph alidade_graph;

/// Sets are numbered from 0 in the order of adding, variables and factors apart.
typedef int32_t alidade_variable_set;
typedef int32_t alidade_factor_set;

enum { ALIDADE_MAX_COUNT = 2000000000 };

/// Factors of one type.
typedef struct alidade_factor_batch {
  uint32_t struct_size;
  const char* type;
  /// One row for each factor and one column for each slot of the type, of 32 or 64-bit integers.
  const alidade_array* variables;
  /// For each column of `variables`, the set that it counts in.
  const alidade_variable_set* sets;
  /// One array for each field of the type, with a row for each factor. Its elements are of the
  /// field's type, or either of float32 and float64 for a field of those.
  const alidade_named_array* constants;
  int64_t constant_count;
} alidade_factor_batch;

/// Makes an empty graph, which the caller releases. [one thread per context]
ALIDADE_API alidade_status alidade_graph_create(alidade_context* context, alidade_graph** graph,
                                                alidade_error** error);

/// [one thread per context]
ALIDADE_API void alidade_graph_release(alidade_graph* graph);

/// Adds a set with one variable for each row of `values` (float64 or float32). `type` is
/// ALIDADE_VECTOR. `set` may be NULL. On failure the graph is unchanged. The array is copied before
/// the call returns. [one thread per context]
ALIDADE_API alidade_status alidade_graph_add_variables(alidade_graph* graph, const char* type,
                                                       const alidade_array* values,
                                                       alidade_variable_set* set,
                                                       alidade_error** error);

/// Adds a set of factors. `set` may be NULL. On failure the graph is unchanged. The arrays are
/// copied before the call returns. [one thread per context]
ALIDADE_API alidade_status alidade_graph_add_factors(alidade_graph* graph,
                                                     const alidade_factor_batch* batch,
                                                     alidade_factor_set* set,
                                                     alidade_error** error);

/// Copies a set's state out to `values`, or in from it. The array has the shape that the set was
/// added with, and is complete when the call returns. Writing keeps the solver's plan.
/// [one thread per context]
ALIDADE_API alidade_status alidade_graph_read_variables(alidade_graph* graph,
                                                        alidade_variable_set set,
                                                        const alidade_array* values,
                                                        alidade_error** error);
ALIDADE_API alidade_status alidade_graph_write_variables(alidade_graph* graph,
                                                         alidade_variable_set set,
                                                         const alidade_array* values,
                                                         alidade_error** error);

#endif
