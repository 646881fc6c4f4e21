/// A loss: a function rho of a factor's chi2 that is 0 at 0 and never falls. The host applies it.
#ifndef ALIDADE_PLUGIN_LOSS_H
#define ALIDADE_PLUGIN_LOSS_H

#include <stdint.h>

#include <alidade/loss_shape.h>
#include <alidade/plugin/entry.h>
#include <alidade/plugin/host.h>

/// All arrays are on the host's device.
typedef struct alidade_loss_call {
  uint32_t struct_size;
  int32_t count;  ///< At least 1.
  const double* chi2;
  /// Factor i's parameters start at `parameters + settings[i] * ALIDADE_MAX_LOSS_PARAMETERS`. A
  /// factor whose setting is negative has another loss, and its results must be left alone.
  const int32_t* settings;
  const double* parameters;
  /// Out: rho and its first and second derivatives, three values for each factor.
  double* results;
} alidade_loss_call;

/// Must not throw. [any thread: separate contexts may call at once]
typedef alidade_status (*alidade_loss_fn)(const alidade_host* host, const alidade_loss_call* call);

typedef struct alidade_loss {
  alidade_component component;  ///< Of the kind ALIDADE_LOSS.
  const alidade_loss_shape* shape;
  uint32_t devices;  ///< Bit `1 << kind` for each device kind that it runs on.
  alidade_loss_fn evaluate;
} alidade_loss;

#endif
