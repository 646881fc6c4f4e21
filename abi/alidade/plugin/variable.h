/// A variable type: a manifold, given by how a step moves a value.
#ifndef ALIDADE_PLUGIN_VARIABLE_H
#define ALIDADE_PLUGIN_VARIABLE_H

#include <stdint.h>

#include <alidade/plugin/entry.h>
#include <alidade/plugin/host.h>
#include <alidade/variable_shape.h>

/// Each array is on the host's device and packed, with a row for each variable. Matrices are stored
/// by rows. `results` overlaps no other array.
typedef struct alidade_variable_call {
  uint32_t struct_size;
  int32_t count;  ///< At least 1.
  const double* values;
  const double* operands;  ///< Steps or origins; NULL where the function takes none.
  double* results;
} alidade_variable_call;

/// Must not throw. [any thread: separate contexts may call at once]
typedef alidade_status (*alidade_variable_fn)(const alidade_host* host,
                                              const alidade_variable_call* call);

typedef struct alidade_variable_type {
  alidade_component component;  ///< Of the kind ALIDADE_VARIABLE_TYPE.
  const alidade_variable_shape* shape;
  uint32_t devices;  ///< Bit `1 << kind` for each device kind that it runs on.
  /// plus(value, step): the moved value.
  alidade_variable_fn plus;
  /// minus(value, origin): the step that moves the origin to the value.
  alidade_variable_fn minus;
  /// plus(value, step) by the step, at 0: `size` rows of `tangent_size`.
  alidade_variable_fn plus_jacobian;
  /// minus(plus(value, step), origin) by the step, at 0: `tangent_size` rows of as many.
  alidade_variable_fn minus_jacobian;
  /// The nearest value on the manifold. One that is there but for rounding keeps its bits. NULL if
  /// every value is valid.
  alidade_variable_fn normalise;
} alidade_variable_type;

#endif
