// Times descriptor matching on the CPU beside OpenCV and FAISS, on the same threads. The three
// counts of matches show that they did the same job; rounding and ties can part them by a few.
//
//   bench_matching_peers [PART_OF_A_NAME]...
#include "tests/bench/matching_peers.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <fmt/core.h>

#include "tests/bench/problems.hpp"

namespace alidade::bench {
namespace {

void run(std::span<char*> words) {
  Context context(Options().set("device", "cpu"));
  const int threads = context.info().threads;
  fmt::print("{}, {} threads; medians of warm runs, in ms a pair\n{}\n{}\n",
             context.info().device_model, threads, describe_opencv(), describe_faiss());
  fmt::print("{:<44} {:>9} {:>9} {:>9} {:>7}  {}\n", "job", "Alidade", "OpenCV", "FAISS", "ratio",
             "matches");
  Inputs inputs;
  for (const Workload& workload : workloads(false, words)) {
    const bool has_peer = workload.guide.empty() && !workload.metric.starts_with("test.");
    if (!has_peer || workload.instructions == "plain") continue;
    inputs.prepare(workload);
    const MatchTiming ours = time_matching(context, workload, inputs);
    std::string times = fmt::format("{:>9.4f}", 1e3 * ours.seconds / inputs.pair_count());
    std::string counts = std::to_string(ours.matches);
    double fastest = INFINITY;
    for (const auto time_peer : {time_opencv, time_faiss}) {
      const std::optional<MatchTiming> peer = time_peer(workload, inputs, threads);
      times += peer ? fmt::format(" {:>9.4f}", 1e3 * peer->seconds / inputs.pair_count())
                    : fmt::format(" {:>9}", "-");
      counts += peer ? fmt::format(" {}", peer->matches) : " -";
      if (peer) fastest = std::min(fastest, peer->seconds);
    }
    fmt::print("{:<44} {} {:>6.1f}x  {}\n", workload.name, times, fastest / ours.seconds, counts);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
