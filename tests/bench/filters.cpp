// Times the filters through the C API, on a coloured surface in random order and on a sparse scan.
// Unless a row says otherwise, the input and the result are on the device.
//
//   bench_filters DEVICE [PART_OF_A_NAME]...
#include <fmt/core.h>

#include "tests/bench/problems.hpp"
#include "tests/bench/workloads.hpp"
#include "tests/scenes/scan.hpp"

namespace alidade::bench {
namespace {

struct Row {
  const char* filter;
  const char* detail;
  int points;
  double side;
  std::vector<std::pair<const char*, const char*>> options;
  double goal = 0;
};

void time_row(Context& context, const Row& row, const std::string& name) {
  const std::string_view detail = row.detail;
  const alidade_device_kind device = context.info().device_kind;
  const scenes::Scan scan(row.points, row.side, detail == "labels");
  Options options;
  for (const auto& [option, value] : row.options) options.set(option, value);
  Cloud kept(context, device);
  kept.filter("finite", scan.view());
  const bool on_host = detail == "host to host";
  const alidade_cloud_view input = on_host ? scan.view() : kept.view();
  Cloud result(context, on_host ? alidade_device_kind{ALIDADE_CPU} : device);
  const double seconds = median_seconds([&] { result.filter(row.filter, input, options); });
  fmt::print("{:<36} {:>9} {:>10.1f}", name, result.view().point_count, 1e6 * seconds);
  if (row.goal > 0 && device == ALIDADE_CUDA) {
    fmt::print("  goal {}: {}", row.goal, 1e6 * seconds <= row.goal ? "met" : "MISSED");
  }
  fmt::print("\n");
}

void run(std::span<char*> arguments) {
  if (arguments.empty()) {
    throw std::invalid_argument("usage: bench_filters DEVICE [PART_OF_A_NAME]...");
  }
  Context context(Options().set("device", arguments[0]));
  fmt::print("{}, {} threads; medians of warm runs\n{:<36} {:>9} {:>10}\n",
             context.info().device_model, context.info().threads, "job", "points", "us");
  constexpr int kUsual = 1000000;
  const std::pair leaf{"leaf", "0.1"};
  for (const Row& row :
       std::vector<Row>{{"voxel-grid", "target", 120000, 15, {leaf}, 45},
                        {"voxel-grid", "target", kUsual, 32, {leaf}, 80},
                        {"voxel-grid", "target", 10000000, 100, {leaf}, 570},
                        {"voxel-grid", "sparse", 120000, 300, {leaf}},
                        {"voxel-grid", "labels", kUsual, 32, {leaf}},
                        {"voxel-grid", "nearest", kUsual, 32, {leaf, {"point", "nearest"}}},
                        {"voxel-grid", "one voxel", kUsual, 32, {{"leaf", "100"}}},
                        {"voxel-grid", "host to host", kUsual, 32, {leaf}},
                        {"crop-box", "", kUsual, 32, {{"max", "22"}}},
                        {"pass-through", "", kUsual, 32, {{"max", "3"}}},
                        {"range", "", kUsual, 32, {{"max", "25"}}},
                        {"finite", "", kUsual, 32, {}},
                        {"transform", "", kUsual, 32, {{"matrix", "0 -1 0 1 1 0 0 2 0 0 1 3"}}}}) {
    const std::string name = fmt::format("{} {} {}", row.filter, row.points, row.detail);
    if (is_wanted(name, arguments.subspan(1))) time_row(context, row, name);
  }
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
