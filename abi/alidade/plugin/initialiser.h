/// An initialiser: an estimate of variables from their factors alone, from which a solve may start.
///
/// It runs on the host's threads whatever the context's device, so its alidade_host is of the kind
/// ALIDADE_CPU and every pointer here is to host memory. The host puts fixed coordinates back,
/// moves the estimate onto its manifolds and inside its bounds, and keeps it only if the cost
/// falls or the caller named this initialiser.
#ifndef ALIDADE_PLUGIN_INITIALISER_H
#define ALIDADE_PLUGIN_INITIALISER_H

#include <stdint.h>

#include <alidade/factor_shape.h>
#include <alidade/plugin/entry.h>
#include <alidade/plugin/host.h>

/// A set of variables. Those that no factor in the call touches are to be left alone.
typedef struct alidade_initialiser_variables {
  uint32_t struct_size;
  int32_t count;
  int32_t size;
  int32_t tangent_size;
  /// In: the graph's state. Out: the estimate. `size` for each variable.
  double* values;
  /// Not 0 for a fixed coordinate of a step; `tangent_size` for each variable. NULL if none is.
  const uint8_t* fixed;
} alidade_initialiser_variables;

/// Factors of one type that the solve uses. Members are as in alidade_factor_call.
typedef struct alidade_initialiser_factors {
  uint32_t struct_size;
  int32_t count;  ///< At least 1.
  const char* type;
  const alidade_factor_shape* shape;
  const void* constants;
  const void* shared;  ///< One record for all.
  /// Factor i's variable in slot s is number `indices[s][i]` of the call's `variables[sets[s]]`.
  const int32_t* sets;
  const int32_t* const* indices;
  /// Factor i's information matrix is U'U, with U stored by rows at `roots + i * root_step`. NULL
  /// for the identity. Losses are not applied.
  const double* roots;
  int64_t root_step;
} alidade_initialiser_factors;

/// A symmetric matrix of square blocks, and right-hand sides.
typedef struct alidade_block_system {
  uint32_t struct_size;
  int32_t block_size;  ///< From 1 to ALIDADE_MAX_VARIABLE_SIZE.
  int32_t block_rows;
  int32_t pair_count;
  /// A block row and a different block column for each pair. The transpose is implied, and pairs
  /// that meet are summed.
  const int32_t* pairs;
  /// Each stored by rows: the `block_rows` on the diagonal, and then one for each pair.
  const double* blocks;
  /// In: right-hand sides, one after another. Out: the solutions.
  double* vectors;
  int64_t vector_count;
} alidade_block_system;

typedef struct alidade_initialiser_call alidade_initialiser_call;

struct alidade_initialiser_call {
  uint32_t struct_size;
  /// 0 if the host chose this initialiser by itself, and no loss hides large errors. It should then
  /// return at once, with no change, where it can tell that the state is good already.
  int32_t asked_for;
  const alidade_initialiser_variables* variables;
  int64_t variable_set_count;
  const alidade_initialiser_factors* factors;
  int64_t factor_set_count;
  /// Solves a system on the context's device, and returns 1. It returns 0 if the matrix is not
  /// positive definite, or the call has failed. A system with the same sizes and pairs as the last
  /// is solved without planning again. [the calling thread]
  int32_t (*solve)(const alidade_initialiser_call* call, const alidade_block_system* system);
};

typedef struct alidade_initialiser {
  alidade_component component;  ///< Of the kind ALIDADE_INITIALISER.
  /// The factor types that it reads. It is called only if the solve uses one of them.
  const char* const* factor_types;
  int64_t factor_type_count;
  /// Changes no value if it has no estimate. Must not throw.
  /// [any thread: separate contexts may call at once]
  alidade_status (*estimate)(const alidade_host* host, const alidade_initialiser_call* call);
} alidade_initialiser;

#endif
