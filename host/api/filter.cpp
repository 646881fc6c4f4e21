#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"
#include "host/pipelines/filtering/filtering.hpp"

using namespace alidade::host;

struct alidade_cloud {
  std::shared_ptr<Context> context;
  Filtering filtering;
};

alidade_status alidade_cloud_create(alidade_context* context, alidade_device_kind device,
                                    alidade_cloud** cloud, alidade_error** error) {
  return guard(error, [&] {
    const std::shared_ptr<Context>& shared = required(context, "context").shared;
    alidade_cloud*& made = required(cloud, "cloud");
    made = new alidade_cloud{
        shared, Filtering(shared->device, shared->registry, shared->neighbour_index, device)};
  });
}

void alidade_cloud_release(alidade_cloud* cloud) { delete cloud; }

alidade_status alidade_cloud_describe(const alidade_cloud* cloud, alidade_cloud_info* info,
                                      alidade_error** error) {
  return guard(error, [&] { fill(info, "info", required(cloud, "cloud").filtering.info()); });
}

alidade_status alidade_filter_cloud(const char* filter, const alidade_cloud_view* input,
                                    const alidade_options* options, alidade_cloud* output,
                                    alidade_error** error) {
  return guard(error, [&] {
    const DeviceScope scope(required(output, "output").context->device.backend());
    output->filtering.run(required_text(filter, "filter"), sized(input, "input"),
                          values_of(options));
  });
}
