#pragma once

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "host/stopwatch.hpp"
#include "tests/bench/problems.hpp"
#include "tests/scenes/pose_graphs.hpp"

namespace alidade::bench {

/// Calls `visit(graph)` for the public pose graphs of these names, or all for none.
template <class Visit>
void for_each_pose_graph(const std::vector<std::string>& names, const Visit& visit) {
  for (const std::string& name : names) {
    if (std::ranges::count(scenes::kPoseGraphs, name, &scenes::PublicPoseGraph::name) == 0) {
      throw std::invalid_argument("there is no pose graph " + name);
    }
  }
  for (const scenes::PublicPoseGraph& graph : scenes::kPoseGraphs) {
    if (!names.empty() && std::ranges::count(names, graph.name) == 0) continue;
    if (exists(graph.file())) {
      visit(graph);
    } else {
      fmt::print("{:<16} skipped: there is no {}\n", graph.name, graph.file().string());
    }
    std::fflush(stdout);
  }
}

struct PoseGraphRun {
  Timing timing;
  alidade_summary summary;
  std::vector<double> poses;
  bool same_bits = true;
};

/// One run to warm up and then the median of `repeats`, each from the file's arrays in host memory.
inline PoseGraphRun time_pose_graph(Context& context, Problem& problem, const Options& options,
                                    int repeats) {
  std::vector<PoseGraphRun> runs(std::max(repeats, 1) + 1);
  bool same_bits = true;
  for (PoseGraphRun& run : runs) {
    const host::Stopwatch clock;
    Graph graph = problem.make_graph(context);
    run.summary = graph.solve(options, [&](const alidade_progress& now) {
      run.timing.trace.push_back({clock.seconds(), now.cost});
      return true;
    });
    run.poses = graph.values(0);
    run.timing.seconds = clock.seconds();
    same_bits = same_bits && run.poses == runs[0].poses;
  }
  runs.erase(runs.begin());
  std::ranges::sort(runs, {}, [](const PoseGraphRun& run) { return run.timing.seconds; });
  runs[runs.size() / 2].same_bits = same_bits;
  return runs[runs.size() / 2];
}

}  // namespace alidade::bench
