/// A graph's variables. A value has `size` coordinates, and a step from it has `tangent_size`.
/// The rules in graph.h hold. `which` is a column of variables' numbers, or NULL for all in order.
#ifndef ALIDADE_VARIABLES_H
#define ALIDADE_VARIABLES_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/graph.h>
#include <alidade/variable_shape.h>

typedef struct alidade_variable_set_info {
  uint32_t struct_size;
  int32_t size;
  int32_t tangent_size;
  int32_t count;          ///< The rows of the set's arrays: the most variables it has held at once.
  const char* type;       ///< Lives as long as the context.
  int64_t removed_count;  ///< The numbers below `count` that are not in use.
} alidade_variable_set_info;

/// Some variables of one set.
typedef struct alidade_variable_list {
  uint32_t struct_size;
  alidade_variable_set set;
  const alidade_array* which;
} alidade_variable_list;

/// Adds a set with one variable for each row of `values`, of which there may be none. `type` is
/// ALIDADE_VECTOR or a plugin's variable type. Whenever values enter a graph they are brought onto
/// their manifold: a quaternion is normalised. `set` may be NULL.
ALIDADE_API alidade_status alidade_graph_add_variables(alidade_graph* graph, const char* type,
                                                       const alidade_array* values,
                                                       alidade_variable_set* set,
                                                       alidade_error** error);

/// Adds free variables without bounds to a set. They take the lowest numbers that are not in use,
/// so a sliding window's sets do not grow. `numbers`, a column of int32, receives them; it may be
/// NULL.
ALIDADE_API alidade_status alidade_graph_append_variables(alidade_graph* graph,
                                                          alidade_variable_set set,
                                                          const alidade_array* values,
                                                          const alidade_array* numbers,
                                                          alidade_error** error);

/// Fails with ALIDADE_NOT_FOUND past the last set.
ALIDADE_API alidade_status alidade_graph_describe_variables(const alidade_graph* graph,
                                                            alidade_variable_set set,
                                                            alidade_variable_set_info* info,
                                                            alidade_error** error);

/// Copies a set's state out to `values`, or in from it: `count` rows of `size`. A removed
/// variable's row holds its last value. Writing keeps the solver's plan.
ALIDADE_API alidade_status alidade_graph_read_variables(alidade_graph* graph,
                                                        alidade_variable_set set,
                                                        const alidade_array* values,
                                                        alidade_error** error);
ALIDADE_API alidade_status alidade_graph_write_variables(alidade_graph* graph,
                                                         alidade_variable_set set,
                                                         const alidade_array* values,
                                                         alidade_error** error);

/// Holds coordinates of the step at zero where `fixed` is not 0, and frees the others. `fixed` is
/// of uint8, with a row for each of `which` or one for all, and `tangent_size` columns or one for
/// the whole variable. A fixed variable keeps its bits, as does a fixed additive coordinate.
ALIDADE_API alidade_status alidade_graph_set_fixed(alidade_graph* graph, alidade_variable_set set,
                                                   const alidade_array* which,
                                                   const alidade_array* fixed,
                                                   alidade_error** error);

/// Keeps coordinates from `lower` to `upper`. Each has `size` columns and a row for each of `which`
/// or one for all, or is NULL for no bound. Only additive coordinates may have a finite one. A
/// solve first moves a free coordinate that is outside to its nearer bound.
ALIDADE_API alidade_status alidade_graph_set_bounds(alidade_graph* graph, alidade_variable_set set,
                                                    const alidade_array* which,
                                                    const alidade_array* lower,
                                                    const alidade_array* upper,
                                                    alidade_error** error);

/// Removes variables with every factor on them; the other variables keep their numbers. A prior
/// left by marginalising keeps its number and what it knows of its other variables. Several on the
/// removed variables become one, with the lowest of their numbers.
ALIDADE_API alidade_status alidade_graph_remove_variables(alidade_graph* graph,
                                                          alidade_variable_set set,
                                                          const alidade_array* which,
                                                          alidade_error** error);

/// Removes variables likewise, but leaves what their factors knew as one dense prior on the other
/// variables of those factors:
///
///   residual = r + J minus(value, point)
///
/// The points are those variables' present values; they, r and J never change. Factors count with
/// their information and their loss's present weight, unless they are switched off; earlier priors
/// on the removed variables are merged in. Fixed coordinates are taken as known, as are removed
/// ones on a bound. `*prior`, if that is not NULL, receives the prior's factor set, or -1 if
/// nothing is left to know. The prior counts at every level, and its set can be described and
/// removed.
ALIDADE_API alidade_status alidade_graph_marginalise(alidade_graph* graph,
                                                     const alidade_variable_list* lists,
                                                     int64_t list_count, alidade_factor_set* prior,
                                                     alidade_error** error);

#endif
