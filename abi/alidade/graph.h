/// A factor graph: sets of variables (variables.h) and sets of factors (factors.h), held on the
/// context's device. These rules hold for every call on a graph.
///
/// - Arrays may be on the host or on that device, with any strides. A matrix of one column may also
///   be given with rank 1. Real numbers may be float64 or float32, and the numbers of variables and
///   factors may be integers of 32 or 64 bits.
/// - Arrays are copied, or are complete, when the call returns.
/// - Where an array has a row for each member of a set, and the call says "or one for all", a
///   single row stands for every member.
/// - On failure the graph is unchanged.
/// - [one thread per context]
#ifndef ALIDADE_GRAPH_H
#define ALIDADE_GRAPH_H

#include <stdint.h>

#include <alidade/context.h>

typedef struct alidade_graph alidade_graph;

/// Sets are numbered from 0 in the order of adding, variables and factors apart.
typedef int32_t alidade_variable_set;
typedef int32_t alidade_factor_set;

/// The most members of a set. They are numbered from 0.
enum { ALIDADE_MAX_COUNT = 2000000000 };

/// Makes an empty graph, which the caller releases.
ALIDADE_API alidade_status alidade_graph_create(alidade_context* context, alidade_graph** graph,
                                                alidade_error** error);

ALIDADE_API void alidade_graph_release(alidade_graph* graph);

#endif
