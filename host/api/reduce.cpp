#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"

using namespace alidade::host;

alidade_status alidade_reduce(alidade_context* context, const alidade_reduce_job* job,
                              alidade_error** error) {
  return guard(error, [&] {
    Context& shared = *required(context, "context").shared;
    const DeviceScope scope(shared.device.backend());
    shared.reducer.run(sized(job, "job"));
  });
}

alidade_status alidade_dot(alidade_context* context, const alidade_array* a, const alidade_array* b,
                           alidade_reduced* result, alidade_error** error) {
  const alidade_reduce_job job{sizeof job, 1, "dot", a, b, nullptr, 0, ALIDADE_CPU, result, 1};
  return alidade_reduce(context, &job, error);
}
