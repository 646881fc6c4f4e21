#include "host/pipelines/registration/registration.hpp"

#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"

using namespace alidade::host;

struct alidade_registration {
  std::shared_ptr<Context> context;
  Registration registration;
};

namespace {

template <class Call>
alidade_status on_registration(alidade_registration* handle, alidade_error** error,
                               const Call& call) {
  return guard(error, [&] {
    const DeviceScope scope(required(handle, "registration").context->device.backend());
    call(handle->registration);
  });
}

}  // namespace

alidade_status alidade_registration_create(alidade_context* context, const alidade_options* options,
                                           alidade_registration** registration,
                                           alidade_error** error) {
  return guard(error, [&] {
    const std::shared_ptr<Context>& shared = required(context, "context").shared;
    alidade_registration*& made = required(registration, "registration");
    made =
        new alidade_registration{shared, Registration(shared->device, shared->registry,
                                                      shared->neighbour_index, values_of(options))};
  });
}

void alidade_registration_release(alidade_registration* registration) { delete registration; }

alidade_status alidade_registration_set_target(alidade_registration* registration,
                                               const alidade_cloud_view* cloud,
                                               alidade_error** error) {
  return on_registration(registration, error,
                         [&](Registration& own) { own.set_target(sized(cloud, "cloud")); });
}

alidade_status alidade_register(alidade_registration* registration,
                                const alidade_cloud_view* source, const double* guess,
                                alidade_alignment* alignment, alidade_error** error) {
  return on_registration(registration, error, [&](Registration& own) {
    sized(alignment, "alignment");
    fill(alignment, "alignment", own.align(sized(source, "source"), guess));
  });
}

alidade_status alidade_registration_read_inliers(alidade_registration* registration,
                                                 const alidade_array* pairs,
                                                 alidade_error** error) {
  return on_registration(registration, error, [&](Registration& own) { own.read_inliers(pairs); });
}
