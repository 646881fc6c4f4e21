// Times descriptor matching through the C API. Unless a row says otherwise, its sets have 2,500
// rows and are in a collection, and its result stays on the device.
//
//   bench_matching DEVICE [PART_OF_A_NAME]...
#include <cstdio>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "tests/bench/problems.hpp"
#include "tests/bench/workloads.hpp"

namespace alidade::bench {
namespace {

void time_row(Context& context, const Workload& workload, const Inputs& inputs) {
  context.trim();
  const MatchTiming timing = time_matching(context, workload, inputs);
  const double each = 1e6 * timing.seconds / inputs.pair_count();
  fmt::print("{:<44} {:>6} {:>9.3f} {:>10.2f} {:>9} {:>7.0f}", workload.name, inputs.pair_count(),
             1e3 * timing.seconds, each, timing.matches,
             static_cast<double>(context.info().peak_bytes_reserved) / 1e6);
  if (workload.goal > 0 && context.info().device_kind == ALIDADE_CUDA) {
    fmt::print("  goal {}: {}", workload.goal, each <= workload.goal ? "met" : "MISSED");
  }
  fmt::print("\n");
  std::fflush(stdout);
}

void time_put(Context& context, std::span<char*> words) {
  const std::string name = "put 500 sets of 48 B";
  if (!is_wanted(name, words)) return;
  const Album album{.sets = 500};
  const Images images(album);
  Collection collection(context);
  const double seconds = median_seconds([&] { collection.put(0, images.descriptors); });
  fmt::print("{:<44} {:>6} {:>9.3f}  {:.1f} GB/s\n", name, "", 1e3 * seconds,
             1e-9 * album.sets * album.rows * album.size / seconds);
}

void run(std::span<char*> arguments) {
  if (arguments.empty()) {
    throw std::invalid_argument("usage: bench_matching DEVICE [PART_OF_A_NAME]...");
  }
  Context context(Options().set("device", arguments[0]));
  const alidade_context_info info = context.info();
  fmt::print("{}, {} threads; medians of warm runs\n", info.device_model, info.threads);
  fmt::print("{:<44} {:>6} {:>9} {:>10} {:>9} {:>7}\n", "job", "pairs", "ms", "us a pair",
             "matches", "peak MB");
  const std::filesystem::path build =
      std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  bool loaded = false;
  Inputs inputs;
  for (const Workload& workload :
       workloads(info.device_kind == ALIDADE_CUDA, arguments.subspan(1))) {
    if (workload.metric.starts_with("test.") && !std::exchange(loaded, true)) {
      context.load_plugin(build / "lib/test-plugins/distances.so");
    }
    inputs.prepare(workload);
    time_row(context, workload, inputs);
  }
  time_put(context, arguments.subspan(1));
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
