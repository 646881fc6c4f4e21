#include <span>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "host/cli/cloud_files.hpp"
#include "host/stopwatch.hpp"

namespace alidade::cli {
namespace {

using host::Stopwatch;

/// Normals face the file's own sensor, as in PCL.
TypedOptions with_viewpoint(const FilterFlags& flags, const CloudFile& file) {
  TypedOptions typed = flags.options;
  const alidade_cloud_file_info info = file.info();
  if (flags.name == "normals") {
    typed.emplace("viewpoint", fmt::to_string(fmt::join(std::span(info.viewpoint, 3), " ")));
  }
  return typed;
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
  checked_options("cloud_write", flags.write_options);

  const Stopwatch reading;
  const CloudFile file = read_cloud(flags.input);
  const alidade_cloud_view input = file.view();
  const double read = reading.seconds();

  // A neighbour search costs a point as much as so many voxel grids.
  const bool searches =
      flags.name.ends_with("-outliers") || flags.name == "normals" || flags.name == "covariances";
  const std::int64_t weight = searches ? 50 : 1;
  context_options.set("expected_points", weight * input.point_count + 1);
  Context context = open_context(context_options, shared);
  const Options options =
      checked_options(flags.name.c_str(), with_viewpoint(flags, file), context.get());
  Cloud cloud(context);
  std::vector<Timed> runs;
  for (int left = flags.repeat; left > 0; --left) {
    const Stopwatch filtering;
    about_file(flags.input, [&] { cloud.filter(flags.name.c_str(), input, options); });
    runs.push_back({filtering.seconds()});
  }

  const Stopwatch writing;
  write_result(flags.output, cloud, flags.write_options, file);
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
