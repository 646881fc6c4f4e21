// Components for `alidade plugins check` to find at fault, and a sound one after them all. Each
// factor means to be residual = x^2, and each variable type a line.
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>

#include <alidade/plugin/factor.h>
#include <alidade/plugin/loss.h>
#include <alidade/plugin/variable.h>

static void set_slope(const alidade_factor_call* call, int i, double slope) {
  if (call->jacobians == NULL) return;
  if (call->jacobian_type == ALIDADE_FLOAT32) {
    ((float*)call->jacobians[0])[i] = (float)slope;
  } else {
    ((double*)call->jacobians[0])[i] = slope;
  }
}

static alidade_status square(const alidade_factor_call* call, int count, double offset,
                             double factor) {
  for (int i = 0; i < count; ++i) {
    const double x = call->values[0][call->indices[0][i]];
    call->residuals[i] = x * x + offset;
    set_slope(call, i, factor * x);
  }
  return ALIDADE_OK;
}

#define FUNCTION(name, call_type)                                              \
  static alidade_status name(const alidade_host* host __attribute__((unused)), \
                             const call_type* call)

FUNCTION(sound, alidade_factor_call) { return square(call, call->count, 0, 2); }
FUNCTION(steep, alidade_factor_call) { return square(call, call->count, 0, 2.01); }
FUNCTION(shifted, alidade_factor_call) { return square(call, call->count, 1, 2); }
FUNCTION(lazy, alidade_factor_call) { return square(call, call->count - 1, 0, 2); }
FUNCTION(crashing, alidade_factor_call) {
  return call->count > 0 ? (alidade_status)raise(SIGSEGV) : ALIDADE_OK;
}
FUNCTION(leaving, alidade_factor_call) { _Exit(call->count < 0); }
FUNCTION(drifting, alidade_factor_call) {
  static int calls = 0;
  return square(call, call->count, 1e-15 * ++calls, 2);
}
FUNCTION(overrunning, alidade_factor_call) {
  set_slope(call, call->count, 0);
  return sound(host, call);
}
FUNCTION(scribbling, alidade_factor_call) {
  ((char*)host->scratch(host, 10))[10] = 0;
  return sound(host, call);
}

FUNCTION(add, alidade_variable_call) {
  for (int i = 0; i < call->count; ++i) call->results[i] = call->values[i] + call->operands[i];
  return ALIDADE_OK;
}
FUNCTION(subtract, alidade_variable_call) {
  for (int i = 0; i < call->count; ++i) call->results[i] = call->values[i] - call->operands[i];
  return ALIDADE_OK;
}
FUNCTION(copy, alidade_variable_call) {
  for (int i = 0; i < call->count; ++i) call->results[i] = call->values[i];
  return ALIDADE_OK;
}

FUNCTION(half_slope, alidade_loss_call) {
  for (int64_t i = 0; i < call->count; ++i) {
    if (call->settings[i] < 0) continue;
    call->results[3 * i] = call->chi2[i];
    call->results[3 * i + 1] = 0.5;
    call->results[3 * i + 2] = 0;
  }
  return ALIDADE_OK;
}

static const alidade_slot slot = {sizeof slot, 1, ALIDADE_VECTOR, 0};
static const alidade_factor_shape shape = {sizeof shape, 1, &slot, 1, NULL, NULL, NULL};
static const alidade_variable_shape line = {sizeof line, 1, 1, 0, NULL, NULL};
static const alidade_loss_shape no_parameters = {sizeof no_parameters, 0, NULL};

#define COMPONENT(type, kind, name, ...) \
  &((const type){{sizeof(type), kind, name}, __VA_ARGS__}).component
#define FACTOR(name, evaluate, linearize)                                                        \
  COMPONENT(alidade_factor_type, ALIDADE_FACTOR_TYPE, name, &shape, 1U << ALIDADE_CPU, evaluate, \
            linearize)
#define LINE(name, minus)                                                                      \
  COMPONENT(alidade_variable_type, ALIDADE_VARIABLE_TYPE, name, &line, 1U << ALIDADE_CPU, add, \
            minus, copy, copy, NULL)

static const alidade_component* const components[] = {
    FACTOR("steep", sound, steep),
    FACTOR("shifted", sound, shifted),
    FACTOR("lazy", lazy, sound),
    FACTOR("crashing", sound, crashing),
    FACTOR("leaving", leaving, sound),
    FACTOR("drifting", drifting, sound),
    FACTOR("overrunning", sound, overrunning),
    FACTOR("scribbling", scribbling, sound),
    LINE("no_inverse", add),
    LINE("bent", subtract),
    COMPONENT(alidade_loss, ALIDADE_LOSS, "half_slope", &no_parameters, 1U << ALIDADE_CPU,
              half_slope),
    FACTOR("sound", sound, sound)};

const alidade_plugin* alidade_plugin_entry(uint32_t host_abi_version) {
  static const alidade_plugin plugin = {sizeof plugin, ALIDADE_ABI_VERSION,
                                        "faulty",      "1.0.0",
                                        components,    sizeof components / sizeof components[0]};
  (void)host_abi_version;
  return &plugin;
}
