#include <array>

#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"
#include "host/backend/cpu/cpu_backend.hpp"
#include "host/loader/cuda_module.hpp"
#include "host/loader/locations.hpp"
#include "host/text.hpp"

namespace alidade::host {
namespace {

/// About as many as two cores solve in the 0.3 s that CUDA takes to start.
constexpr std::int64_t kFactorsWorthCuda = 100000;
/// One core compares as many in 0.2 s with AVX-512, and in 0.5 s with AVX2.
constexpr double kComparedBytesWorthCuda = 4e10;
/// About as many as two cores put into voxels in that time.
constexpr std::int64_t kPointsWorthCuda = 20000000;

constexpr std::array kOptions{
    text_option("device", "auto", "",
                "auto, cpu, cuda or cuda:N. auto is CUDA where it works, unless the job is small"),
    number_option(ALIDADE_OPTION_INTEGER, "threads", "0", 0, 65536,
                  "The most threads to use; 0 is one for each core"),
    text_option("plugin_path", "", "", "Absolute folders, joined by ':', to search first"),
    text_option("neighbour_index", "box-tree", "", "What finds the neighbours of a cloud's points"),
    number_option(ALIDADE_OPTION_INTEGER, "expected_factors", "0", 0, kUnlimited,
                  "The whole job's size, if known: below 100000, device auto is the CPU"),
    number_option(ALIDADE_OPTION_REAL, "expected_compared_bytes", "0", 0, kUnlimited,
                  "Likewise for matching: queries times train rows times a row's bytes, over all "
                  "pairs. Below 4e10 for each thread, device auto is the CPU"),
    number_option(ALIDADE_OPTION_INTEGER, "expected_points", "0", 0, kUnlimited,
                  "Likewise for filters: below 20 million, device auto is the CPU"),
};

int thread_count(const CheckedOptions& options) {
  return Threads::grant(static_cast<int>(options.integer("threads")));
}

std::unique_ptr<Backend> open_cuda(std::int32_t index) {
  return std::unique_ptr<Backend>(cuda_module().open(index));
}

/// None for "auto" and "cpu".
std::optional<std::int32_t> cuda_index(std::string_view device) {
  constexpr std::string_view kPrefix = "cuda:";
  if (device == "auto" || device == "cpu") return std::nullopt;
  if (device == "cuda") return 0;
  const auto index = device.starts_with(kPrefix)
                         ? parse_number<std::int32_t>(device.substr(kPrefix.size()))
                         : std::nullopt;
  if (!index || *index < 0) {
    refuse("option device is '{}'; it must be auto, cpu, cuda or cuda:N", device);
  }
  return index;
}

bool known_to_be_small(const CheckedOptions& options) {
  const std::int64_t factors = options.integer("expected_factors");
  const double bytes = options.real("expected_compared_bytes");
  const std::int64_t points = options.integer("expected_points");
  return (factors > 0 || bytes > 0 || points > 0) && points < kPointsWorthCuda &&
         factors < kFactorsWorthCuda && bytes < kComparedBytesWorthCuda * thread_count(options);
}

std::unique_ptr<Backend> open_backend(const CheckedOptions& options, std::string& cuda_failure) {
  const std::string& device = options.text("device");
  if (const auto index = cuda_index(device)) {
    try {
      return open_cuda(*index);
    } catch (const Error& cause) {
      fail(cause.status(), "cannot use the device {}: {}", device, cause.what());
    }
  }
  if (device == "auto" && !known_to_be_small(options)) {
    try {
      return open_cuda(0);
    } catch (const Error& cause) {
      cuda_failure = cause.what();
    }
  }
  return std::make_unique<CpuBackend>(thread_count(options));
}

}  // namespace

Context::Context(const CheckedOptions& options)
    : device(open_backend(options, cuda_failure), thread_count(options)),
      registry(plugin_search_path(options.text("plugin_path")), device.log()),
      device_name(device.facts().kind == ALIDADE_CPU
                      ? "cpu"
                      : fmt::format("cuda:{}", device.facts().index)),
      neighbour_index(options.text("neighbour_index")) {}

OptionTable Context::option_table() { return kOptions; }

void Context::check(const CheckedOptions& options) {
  cuda_index(options.text("device"));
  plugin_search_path(options.text("plugin_path"));
}

}  // namespace alidade::host

using namespace alidade::host;

alidade_status alidade_count_cuda_devices(int32_t* count, alidade_error** error) {
  return guard(error, [&] {
    required(count, "count") = 0;
    *count = cuda_module().count_devices();
  });
}

alidade_status alidade_context_create(const alidade_options* options, alidade_context** context,
                                      alidade_error** error) {
  return guard(error, [&] {
    alidade_context*& made = required(context, "context");
    made = new alidade_context{
        std::make_shared<Context>(CheckedOptions("context", kOptions, values_of(options)))};
  });
}

void alidade_context_release(alidade_context* context) {
  if (context != nullptr) context->shared->device.log().set(ALIDADE_LOG_WARNING, nullptr, nullptr);
  delete context;
}

alidade_status alidade_context_describe(const alidade_context* context, alidade_context_info* info,
                                        alidade_error** error) {
  return guard(error, [&] {
    const Context& shared = *required(context, "context").shared;
    const DeviceFacts& facts = shared.device.facts();
    const Pool::Usage usage = shared.device.usage();
    fill(info, "info",
         {0, facts.kind, facts.index, shared.device.threads(), shared.device_name.c_str(),
          facts.model.c_str(), shared.cuda_failure.c_str(), usage.in_use, usage.reserved,
          usage.peak_reserved, usage.allocations});
  });
}

alidade_status alidade_context_set_log(alidade_context* context, alidade_log_level least,
                                       alidade_log_fn log, void* user, alidade_error** error) {
  return guard(error,
               [&] { required(context, "context").shared->device.log().set(least, log, user); });
}

alidade_status alidade_context_set_stream(alidade_context* context, void* stream,
                                          alidade_error** error) {
  return guard(error, [&] {
    Backend& backend = required(context, "context").shared->device.backend();
    const DeviceScope scope(backend);
    backend.set_stream(stream);
  });
}

alidade_status alidade_context_trim(alidade_context* context, alidade_error** error) {
  return guard(error, [&] {
    Device& device = required(context, "context").shared->device;
    const DeviceScope scope(device.backend());
    device.trim();
  });
}
