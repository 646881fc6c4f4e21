// Times the public pose graphs on one device, from the stored state.
//
//   bench_pose_graphs DEVICE REPEATS [OPTION=VALUE]... [GRAPH]...
#include "tests/bench/pose_graph_timing.hpp"

namespace alidade::bench {
namespace {

void run(std::span<char*> arguments) {
  if (arguments.size() < 2) {
    throw std::invalid_argument(
        "usage: bench_pose_graphs DEVICE REPEATS [OPTION=VALUE]... [GRAPH]...");
  }
  Context context(Options().set("device", arguments[0]));
  const int repeats = std::stoi(arguments[1]);
  Options options;
  std::vector<std::string> names;
  for (const std::string argument : arguments.subspan(2)) {
    if (!set_option(options, argument)) names.push_back(argument);
  }
  fmt::print("{}, {} threads; milliseconds from host arrays, median of {} warm runs\n",
             context.info().device_model, context.info().threads, repeats);
  fmt::print("{:<16} {:>8} {:>8} {:>5} {:>5} {:>12} {:>8} {:>7}\n", "graph", "to 0.1%", "whole",
             "goal", "steps", "cost", "off %", "peak MB");
  for_each_pose_graph(names, [&](const scenes::PublicPoseGraph& graph) {
    Problem problem(graph.file(), context);
    context.trim();
    const auto [timing, summary, poses, same_bits] =
        time_pose_graph(context, problem, options, repeats);
    fmt::print("{:<16} {:>8.2f} {:>8.2f} {:>5} {:>5} {:>12.9g} {:>+8.4f} {:>7.1f}  {}, {}, {}{}\n",
               graph.name, 1e3 * timing.seconds_to(graph.best), 1e3 * timing.seconds,
               graph.goal > 0 ? fmt::format("{}", graph.goal) : "", summary.iterations,
               summary.final_cost, 100 * (summary.final_cost / graph.best - 1),
               static_cast<double>(context.info().peak_bytes_reserved) / 1e6, summary.initialiser,
               summary.linear_solver, summary.termination_name, same_bits ? "" : ", BITS DIFFER");
  });
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
