// Times bundle adjustment on one device, beside the best GPU peer's published time on an H100.
//
//   bench_solve DEVICE REPEATS [OPTION=VALUE]... PROBLEM...
#include <cstdio>
#include <span>

#include <fmt/core.h>

#include "tests/bench/problems.hpp"

namespace alidade::bench {
namespace {

void print_row(const Case& problem, const Measurement& run) {
  const double milliseconds = 1e3 * run.timing.seconds_to(run.reference);
  fmt::print(
      "{:<14} {:>9.2f} {:>7} {:>6} {:>8.2f} {:>9.1f} {:>5} {:>6} {:>12.9g} {:>+8.4f} {:>7.0f}  {}, "
      "{}{}\n",
      problem.name, milliseconds, problem.peer, problem.goal, 1e3 * run.setup_seconds,
      1e3 * run.timing.seconds, run.summary.iterations, run.summary.linear_iterations,
      run.rescored_cost, 100 * (run.rescored_cost / run.reference - 1),
      static_cast<double>(run.peak_bytes) / 1e6, run.summary.linear_solver,
      run.summary.jacobian_precision, run.same_bits ? "" : ", BITS DIFFER");
}

void run(std::span<char*> arguments) {
  if (arguments.size() < 3) {
    throw std::invalid_argument("usage: bench_solve DEVICE REPEATS [OPTION=VALUE]... PROBLEM...");
  }
  Context context(Options().set("device", arguments[0]));
  const int repeats = std::stoi(arguments[1]);
  fmt::print("{}, {} threads; milliseconds from host arrays, median of {} warm runs\n",
             context.info().device_model, context.info().threads, repeats);
  fmt::print("{:<14} {:>9} {:>7} {:>6} {:>8} {:>9} {:>5} {:>6} {:>12} {:>8} {:>7}\n", "problem",
             "to 0.1%", "peer", "goal", "set-up", "whole", "steps", "linear", "cost", "off %",
             "peak MB");
  Options options;
  for (const std::string argument : arguments.subspan(2)) {
    if (set_option(options, argument)) continue;
    const Case problem = find_case(argument);
    if (const auto scene = load(problem)) {
      print_row(problem, measure(context, *scene, problem.reference, options, repeats));
    }
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace alidade::bench

int main(int argc, char** argv) {
  return alidade::bench::run_main(argc, argv, alidade::bench::run);
}
