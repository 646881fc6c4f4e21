#include <filesystem>
#include <strings.h>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "host/cli/commands.hpp"
#include "host/stopwatch.hpp"

namespace alidade::cli {
namespace {

using host::Stopwatch;

struct Filtered {
  double taken;

  [[nodiscard]] double seconds() const { return taken; }
};

bool writes_las(const FilterFlags& flags) {
  const std::string format = typed_or(flags.write_options, "format", "auto");
  const std::string extension = std::filesystem::path(flags.output).extension();
  return format == "auto" ? strcasecmp(extension.c_str(), ".las") == 0 : format == "las";
}

}  // namespace

std::vector<FilterInfo> list_filters(const SharedFlags& shared) {
  Context context = open_context(Options().set("device", "cpu"), shared);
  alidade_context_discover_plugins(context.get(), nullptr);  // files at fault are logged
  std::vector<FilterInfo> filters;
  for (std::int32_t plugin = 0; plugin < std::ssize(context.plugins()); ++plugin) {
    for (const alidade_component_info& known : context.components(plugin)) {
      if (known.kind != ALIDADE_FILTER) continue;
      // A plugin stays loaded, and so do its options' texts.
      filters.push_back({known.name, Options::describe(known.name, context.get())});
    }
  }
  return filters;
}

void filter(const SharedFlags& shared, const FilterFlags& flags) {
  Options context_options = checked_options("context", shared.context);
  Options write_options = checked_options("cloud_write", flags.write_options);

  const Stopwatch reading;
  const CloudFile file(flags.input);
  const alidade_cloud_view input = file.view();
  const double read = reading.seconds();
  if (const char* unread = file.info().passed_over; *unread != 0) {
    fmt::print(stderr, "alidade: {}: not read: {}\n", flags.input, unread);
  }
  // A LAS file's grid is all the precision that its points had.
  if (file.info().las_point_format >= 0 && writes_las(flags)) {
    const std::string drop = typed_or(flags.write_options, "drop", "precision");
    write_options.set("drop", drop == "fields" ? "both" : drop);
  }

  context_options.set("expected_points", std::max<std::int64_t>(input.point_count, 1));
  Context context = open_context(context_options, shared);
  const Options options = checked_options(flags.name.c_str(), flags.options, context.get());
  Cloud cloud(context);
  std::vector<Filtered> runs;
  for (int left = flags.repeat; left > 0; --left) {
    const Stopwatch filtering;
    try {
      cloud.filter(flags.name.c_str(), input, options);
    } catch (const Error& cause) {
      throw Error(cause.status(), fmt::format("{}: {}", flags.input, cause.what()));
    }
    runs.push_back({filtering.seconds()});
  }

  const Stopwatch writing;
  catch_interrupt();  // so that Ctrl-C leaves no half-written file
  if (cloud.info().reordered != 0) write_options.set("organised", "no");
  write_cloud(flags.output, cloud.view(), write_options, &file);
  const alidade_cloud_info result = cloud.info();
  const alidade_context_info device = context.info();
  if (!shared.json) {
    fmt::print("{} points in, {} out", result.points_in, result.view->point_count);
    if (result.not_finite > 0) fmt::print("; {} were not finite", result.not_finite);
    if (flags.repeat > 1)
      fmt::print("; {:.3f} ms on {}", 1e3 * median(runs).seconds(), device.device);
    fmt::print("\n");
    return;
  }
  print_json(
      {{"points_in", result.points_in},
       {"points_out", result.view->point_count},
       {"not_finite", result.not_finite},
       {"device", device.device},
       {"cuda_failure", device.cuda_failure},
       {"seconds",
        {{"read", read}, {"filter", median(runs).seconds()}, {"write", writing.seconds()}}}});
}

}  // namespace alidade::cli
