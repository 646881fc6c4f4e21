// Times descriptor matching on the CPU beside OpenCV and FAISS, on the same threads: by default,
// and held to AVX2 while the peers are not. The ratios are to the faster peer. The three counts of
// matches show that all did the same job; rounding and ties can part them by a few.
//
//   bench_matching_peers [PART_OF_A_NAME]...
#include "tests/bench/matching_peers.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <thread>

#include <fmt/core.h>

#include "tests/bench/problems.hpp"

namespace alidade::bench {
namespace {

void run(std::span<char*> words) {
  Context context(Options().set("device", "cpu"));
  const int threads = context.info().threads;
  fmt::print("{}, {} threads; medians of warm runs, in ms a pair\n{}\n{}\n",
             context.info().device_model, threads, describe_opencv(), describe_faiss());
  fmt::print("{:<44} {:>9} {:>9} {:>9} {:>9} {:>6} {:>6}  {}\n", "job", "Alidade", "avx2", "OpenCV",
             "FAISS", "ratio", "avx2", "matches");
  Inputs inputs;
  const auto cell = [&](const std::optional<MatchTiming>& timing) {
    return timing ? fmt::format(" {:>9.4f}", 1e3 * timing->seconds / inputs.pair_count())
                  : fmt::format(" {:>9}", "-");
  };
  for (const Workload& workload : workloads(false, words)) {
    const bool has_peer = workload.guide.empty() && !workload.metric.starts_with("test.");
    if (!has_peer || !workload.instructions.empty()) continue;
    inputs.prepare(workload);
    // OpenMP's and OpenBLAS's threads spin for a while after the last row.
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    Workload held = workload;
    held.instructions = "avx2";
    const MatchTiming ours = time_matching(context, workload, inputs);
    const MatchTiming avx2 = time_matching(context, held, inputs);
    std::string times = cell(ours) + cell(avx2);
    std::string counts = std::to_string(ours.matches);
    double fastest = INFINITY;
    for (const auto time_peer : {time_opencv, time_faiss}) {
      const std::optional<MatchTiming> peer = time_peer(workload, inputs, threads);
      times += cell(peer);
      counts += peer ? fmt::format(" {}", peer->matches) : " -";
      if (peer) fastest = std::min(fastest, peer->seconds);
    }
    fmt::print("{:<44}{} {:>6.1f} {:>6.1f}  {}\n", workload.name, times, fastest / ours.seconds,
               fastest / avx2.seconds, counts);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
