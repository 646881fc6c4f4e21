/// A graph's factors. The rules in graph.h hold. A factor with the residual r, the information
/// matrix W and the loss rho has
///
///   chi2 = r' W r,   cost = rho(chi2) / 2.
///
/// A new set has the identity, no loss and level 0. Only adding and removing make the solver plan
/// again.
#ifndef ALIDADE_FACTORS_H
#define ALIDADE_FACTORS_H

#include <stdint.h>

#include <alidade/array.h>
#include <alidade/factor_shape.h>
#include <alidade/graph.h>

/// The level of a factor that no solve uses.
enum { ALIDADE_OFF = -1 };

/// Factors of one type.
typedef struct alidade_factor_batch {
  uint32_t struct_size;
  /// For a type whose residual size is ALIDADE_DYNAMIC; else 0.
  int32_t residual_size;
  const char* type;
  /// One row for each factor and one column for each slot of the type.
  const alidade_array* variables;
  /// For each column of `variables`, the set that it counts in.
  const alidade_variable_set* sets;
  /// One array for each field of the type, with a row for each factor or one for all; a shared
  /// field has one row. Its elements are of the field's type, or either real type for a real field.
  const alidade_named_array* constants;
  int64_t constant_count;
} alidade_factor_batch;

typedef struct alidade_factor_set_info {
  uint32_t struct_size;
  int32_t residual_size;
  const char* type;       ///< Lives as long as the context. "prior" for one left by marginalising.
  int32_t count;          ///< As it was added.
  int32_t removed_count;  ///< Of those.
} alidade_factor_set_info;

/// Adds a set of factors. `set` may be NULL.
ALIDADE_API alidade_status alidade_graph_add_factors(alidade_graph* graph,
                                                     const alidade_factor_batch* batch,
                                                     alidade_factor_set* set,
                                                     alidade_error** error);

/// Fails with ALIDADE_NOT_FOUND for a set that never was, or has lost its last factor.
ALIDADE_API alidade_status alidade_graph_describe_factors(const alidade_graph* graph,
                                                          alidade_factor_set set,
                                                          alidade_factor_set_info* info,
                                                          alidade_error** error);

/// Replaces the fields that `constants` names, given as in a batch.
ALIDADE_API alidade_status alidade_graph_write_constants(alidade_graph* graph,
                                                         alidade_factor_set set,
                                                         const alidade_named_array* constants,
                                                         int64_t constant_count,
                                                         alidade_error** error);

/// `information` has a row for each factor or one for all, or is NULL for the identity. With n
/// residuals, a row is a symmetric matrix (n * n columns), its upper triangle by rows
/// (n (n + 1) / 2), its diagonal (n) or a multiple of the identity (1). Negative eigenvalues are
/// set to 0; `*indefinite`, if that is not NULL, receives the number of rows that had one.
ALIDADE_API alidade_status alidade_graph_set_information(alidade_graph* graph,
                                                         alidade_factor_set set,
                                                         const alidade_array* information,
                                                         int64_t* indefinite,
                                                         alidade_error** error);

/// `loss` is a plugin's, such as "huber", or NULL for none. `parameters`, in host memory, are as
/// many as it takes.
ALIDADE_API alidade_status alidade_graph_set_loss(alidade_graph* graph, alidade_factor_set set,
                                                  const char* loss, const double* parameters,
                                                  int64_t parameter_count, alidade_error** error);

/// `levels` is a column of int32 with a row for each factor or one for all. A solve at level L uses
/// the factors from level 0 to L, and moves only their variables. Negative levels are off.
ALIDADE_API alidade_status alidade_graph_set_levels(alidade_graph* graph, alidade_factor_set set,
                                                    const alidade_array* levels,
                                                    alidade_error** error);

/// Evaluates a set at the graph's state, whatever its levels. `residuals` receives each factor's r
/// and `chi2` its chi2; either may be NULL. A factor that was removed or has no value gives NaN.
ALIDADE_API alidade_status alidade_graph_read_residuals(alidade_graph* graph,
                                                        alidade_factor_set set,
                                                        const alidade_array* residuals,
                                                        const alidade_array* chi2,
                                                        alidade_error** error);

/// Removes the factors whose numbers are in the column `which`, or all for NULL. The others keep
/// their numbers. To remove a factor or a set again does nothing.
ALIDADE_API alidade_status alidade_graph_remove_factors(alidade_graph* graph,
                                                        alidade_factor_set set,
                                                        const alidade_array* which,
                                                        alidade_error** error);

#endif
