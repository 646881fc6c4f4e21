#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>
#include <unistd.h>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "host/cli/commands.hpp"
#include "host/stopwatch.hpp"

namespace alidade::cli {
namespace {

using host::Stopwatch;

volatile std::sig_atomic_t interrupted = 0;

/// The first Ctrl-C ends the solve after its present step, and a second ends the process.
void catch_interrupt() {
  struct sigaction action{};
  if (sigaction(SIGINT, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) return;
  action.sa_handler = [](int /*signal*/) { interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
}

/// So that a long solve is not lost to a mistyped name.
void check_writable(const std::filesystem::path& output) {
  namespace fs = std::filesystem;
  const auto refuse = [&](int code) {
    throw std::system_error(code, std::generic_category(), "cannot write " + output.string());
  };
  const fs::file_status status = fs::status(output);
  if (fs::is_directory(status)) refuse(EISDIR);
  if (fs::exists(status) && access(output.c_str(), W_OK) != 0) refuse(errno);
  if (fs::exists(status) && !fs::is_regular_file(status)) return;
  // A file is replaced, which takes its folder too.
  const fs::path folder = fs::weakly_canonical(fs::absolute(output)).parent_path() / ".";
  if (access(folder.c_str(), W_OK) != 0) refuse(errno);
}

void show_progress(const alidade_progress& now) {
  if (now.iteration == 0) {
    fmt::print(stderr, "step             cost   damping  linear   seconds\n");
  }
  fmt::print(stderr, "{:4} {:16.9g} {:9.1e} {:7} {:9.3f}{}\n", now.iteration, now.cost, now.damping,
             now.linear_iterations, now.seconds, now.accepted != 0 ? "" : "  rejected");
}

struct Run {
  alidade_summary summary;
  double setup_seconds;
  std::vector<std::pair<double, double>> trace;

  [[nodiscard]] double seconds() const { return setup_seconds + summary.solve_seconds; }
};

/// Only the `first` run shows progress and can be cut short: after it, there is a finished answer.
Run run_once(const Problem& problem, Context& context, const Options& options, bool first,
             bool shown, Graph& graph) {
  graph = Graph(context);  // so that the last run's memory is free for this one
  Run run{};
  const Stopwatch clock;
  graph = problem.make_graph(context);
  run.setup_seconds = clock.seconds();
  run.summary = graph.solve(options, [&](const alidade_progress& now) {
    if (now.accepted != 0) run.trace.emplace_back(clock.seconds(), now.cost);
    if (first && shown) show_progress(now);
    return !first || interrupted == 0;
  });
  run.setup_seconds += run.summary.plan_seconds;
  return run;
}

/// Times that are spent once, however often the job is repeated.
struct Overhead {
  double read = 0, start = 0, write = 0;
};

void print_result(const Run& run, const Overhead& overhead, const alidade_context_info& context,
                  bool json) {
  const alidade_summary& summary = run.summary;
  if (json) {
    print_json({{"initial_cost", summary.initial_cost},
                {"final_cost", summary.final_cost},
                {"iterations", summary.iterations},
                {"linear_iterations", summary.linear_iterations},
                {"termination", summary.termination_name},
                {"reason", summary.reason},
                {"device", context.device},
                {"cuda_failure", context.cuda_failure},
                {"threads", context.threads},
                {"linear_solver", summary.linear_solver},
                {"jacobian_precision", summary.jacobian_precision},
                {"peak_bytes", context.peak_bytes_reserved},
                {"seconds",
                 {{"read", overhead.read},
                  {"start", overhead.start},
                  {"setup", run.setup_seconds},
                  {"solve", summary.solve_seconds},
                  {"write", overhead.write}}},
                {"trace", run.trace}});
    return;
  }
  fmt::print("cost     {:.9g} -> {:.9g}\n", summary.initial_cost, summary.final_cost);
  fmt::print("ended    {} after {} steps: {}\n", summary.termination_name, summary.iterations,
             summary.reason);
  fmt::print("solver   {} on {} ({})\n", summary.linear_solver, context.device,
             context.device_kind == ALIDADE_CPU ? fmt::format("threads: {}", context.threads)
                                                : context.device_model);
  if (*context.cuda_failure != 0) fmt::print("no CUDA  {}\n", context.cuda_failure);
  fmt::print("seconds  read {:.3g}, start {:.3g}, set up {:.3g}, solve {:.3g}\n", overhead.read,
             overhead.start, run.setup_seconds, summary.solve_seconds);
}

}  // namespace

void solve(const SharedFlags& shared, const SolveFlags& flags) {
  const Options options = checked_options("solve", flags.options);
  Options context_options = checked_options("context", shared.context);
  if (!flags.output.empty()) check_writable(flags.output);

  Overhead overhead;
  const Stopwatch reading;
  Problem problem(flags.problem);
  overhead.read = reading.seconds();

  const Stopwatch starting;
  context_options.set("expected_factors", std::max<std::int64_t>(problem.info().factor_count, 1));
  Context context = open_context(context_options, shared);
  overhead.start = starting.seconds();

  catch_interrupt();
  const bool shown = isatty(STDERR_FILENO) != 0 && !shared.verbose;
  Graph graph(context);
  std::vector<Run> runs;
  try {
    do {
      runs.push_back(run_once(problem, context, options, runs.empty(), shown, graph));
    } while (std::ssize(runs) < flags.repeat && interrupted == 0);
  } catch (const Error& error) {
    if (error.status() != ALIDADE_NOT_FINITE) throw;
    throw Error(error.status(), fmt::format("{}: {} (factors count from 0, in the file's order)",
                                            flags.problem, error.what()));
  }
  std::ranges::sort(runs, {}, &Run::seconds);
  const Run& median = runs[(runs.size() - 1) / 2];

  if (!flags.output.empty()) {
    const Stopwatch writing;
    problem.update(graph);
    problem.write(flags.output);
    overhead.write = writing.seconds();
  }
  print_result(median, overhead, context.info(), shared.json);
  if (median.summary.termination == ALIDADE_CANCELLED) {
    throw std::runtime_error(flags.output.empty()
                                 ? "interrupted"
                                 : "interrupted; the best state so far is in " + flags.output);
  }
}

}  // namespace alidade::cli
