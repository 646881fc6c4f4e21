/// A factor type: residuals and Jacobians for a batch of factors.
///
/// Device code cannot call into another shared object, so everything crosses as data. The host
/// owns order, weights, losses, masks, damping and the linear solve. A factor's results must depend
/// on nothing but its own constants and variables.
#ifndef ALIDADE_PLUGIN_FACTOR_H
#define ALIDADE_PLUGIN_FACTOR_H

#include <stdint.h>

#include <alidade/factor_shape.h>
#include <alidade/plugin/entry.h>
#include <alidade/plugin/host.h>

/// The shape and the lists with one pointer for each slot are in host memory. All data is on the
/// host's device and packed. Each array of records starts a whole number of records past a multiple
/// of 16 bytes.
typedef struct alidade_factor_call {
  uint32_t struct_size;
  int32_t count;  ///< At least 1.
  /// The type's shape with every dynamic size and offset settled. Its two records are never NULL.
  const alidade_factor_shape* shape;
  /// One record for each factor.
  const void* constants;
  /// Factor i's shared record is number `shared_indices[i]` of these, or the first if that is NULL.
  const void* shared;
  const int32_t* shared_indices;
  /// Factor i's variable in slot s is at `values[s] + indices[s][i] * slots[s].size`.
  const int32_t* const* indices;
  const double* const* values;
  /// Out: `residual_size` values for each factor. NaN marks a factor that has no value here.
  double* residuals;
  /// Out, NULL in `evaluate`: for each slot, one block for each factor, stored by rows. It has
  /// `residual_size` rows, and the slot's `tangent_size` columns or else its `size`.
  void* const* jacobians;
  alidade_element_type jacobian_type;  ///< ALIDADE_FLOAT32 or ALIDADE_FLOAT64; fail on others.
  /// ALIDADE_FLOAT32 allows derivatives to be computed in float, on devices where double is slow.
  /// Residuals are always computed in double.
  alidade_element_type derivative_type;
} alidade_factor_call;

/// Must not throw. [any thread: separate contexts may call at once]
typedef alidade_status (*alidade_factor_fn)(const alidade_host* host,
                                            const alidade_factor_call* call);

typedef struct alidade_factor_type {
  alidade_component component;  ///< Of the kind ALIDADE_FACTOR_TYPE.
  const alidade_factor_shape* shape;
  uint32_t devices;             ///< Bit `1 << kind` for each device kind that it runs on.
  alidade_factor_fn evaluate;   ///< Writes residuals.
  alidade_factor_fn linearize;  ///< Writes residuals and Jacobians.
} alidade_factor_type;

#endif
