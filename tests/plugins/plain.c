// A plugin in plain C, for the CPU alone: residual = x - target. A definition gives it a fault.
#include <stddef.h>

#include <alidade/plugin/factor.h>

typedef struct job {
  const alidade_factor_call* call;
  double* doubled_targets;
} job;

static void run_range(void* user, int64_t begin, int64_t end) {
  const job* work = user;
  const alidade_factor_call* call = work->call;
  for (int64_t i = begin; i < end; ++i) {
    work->doubled_targets[i] = 2 * ((const double*)call->constants)[i];
    call->residuals[i] = call->values[0][call->indices[0][i]] - work->doubled_targets[i] / 2;
    if (call->jacobians == NULL) continue;
    if (call->jacobian_type == ALIDADE_FLOAT32) {
      ((float*)call->jacobians[0])[i] = 1;
    } else {
      ((double*)call->jacobians[0])[i] = 1;
    }
  }
}

#ifdef UNRESOLVED_SYMBOL
void symbol_that_no_library_has(void);
#endif

static alidade_status run(const alidade_host* host, const alidade_factor_call* call) {
#ifdef UNRESOLVED_SYMBOL
  symbol_that_no_library_has();
#endif
  job work = {call, host->scratch(host, call->count * (int64_t)sizeof(double))};
  if (work.doubled_targets == NULL) return host->fail(host, "no scratch");
  host->log(host, ALIDADE_LOG_INFO, "plain.offset is running");
  host->parallel_for(host, call->count, 100, run_range, &work);
  return ALIDADE_OK;
}

static const alidade_slot slot = {sizeof slot, 1, ALIDADE_VECTOR, 0};
static const alidade_field field = {sizeof field, ALIDADE_FLOAT64, "target", 0, 1};
static const alidade_record record = {sizeof record, sizeof(double), &field, 1, NULL};
static const alidade_factor_shape shape = {sizeof shape, 1, &slot, 1, &record, NULL, NULL};
static const alidade_factor_type offset = {
    {sizeof offset, ALIDADE_FACTOR_TYPE, "plain.offset"}, &shape, 1U << ALIDADE_CPU, run, run};
static const alidade_component* const components[] = {&offset.component, &offset.component};

#ifndef ABI_VERSION
#define ABI_VERSION ALIDADE_ABI_VERSION
#endif
#ifndef COMPONENT_COUNT
#define COMPONENT_COUNT 1
#endif
#ifndef PLUGIN_NAME
#define PLUGIN_NAME "plain"
#endif
#ifndef ENTRY
#define ENTRY alidade_plugin_entry
#endif

const alidade_plugin* ENTRY(uint32_t host_abi_version) {
  static const alidade_plugin plugin = {sizeof plugin, ABI_VERSION, PLUGIN_NAME,
                                        "1.0.0",       components,  COMPONENT_COUNT};
  (void)host_abi_version;
  return &plugin;
}
