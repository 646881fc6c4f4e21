#include <algorithm>
#include <cmath>
#include <filesystem>
#include <strings.h>
#include <unistd.h>

#include <fmt/format.h>

#include "host/cli/commands.hpp"
#include "host/cli/result.hpp"
#include "host/stopwatch.hpp"

namespace alidade::cli {
namespace {

using host::Stopwatch;

void show_progress(const alidade_progress& now) {
  if (now.iteration == 0) {
    fmt::print(stderr, "step             cost   damping  linear   seconds\n");
  }
  fmt::print(stderr, "{:4} {:16.9g} {:9.1e} {:7} {:9.3f}{}\n", now.iteration, now.cost, now.damping,
             now.linear_iterations, now.seconds, now.accepted != 0 ? "" : "  rejected");
}

/// Only the `first` run shows progress and can be cut short: after it, there is a finished answer.
Run run_once(Problem& problem, Context& context, const Options& options, bool first, bool shown,
             Graph& graph) {
  graph = Graph(context);  // so that the last run's memory is free for this one
  Run run{};
  const Stopwatch clock;
  graph = problem.make_graph(context);
  run.setup_seconds = clock.seconds();
  run.summary = graph.solve(options, [&](const alidade_progress& now) {
    if (now.accepted != 0) run.trace.emplace_back(clock.seconds(), now.cost);
    if (first && shown) show_progress(now);
    return !first || !interrupted();
  });
  run.setup_seconds += run.summary.plan_seconds;
  return run;
}

/// Which plugins are loaded decides what a g2o file means, and the problem's size decides the
/// device. So a context on the CPU comes first.
Problem read_problem(const SharedFlags& shared, const SolveFlags& flags, const Options& options) {
  Context plugins = open_context(Options().set("device", "cpu").set("threads", 1), shared);
  return Problem(flags.problem, plugins, options);
}

/// The library names a factor by its set and number, and a user needs the file's own terms.
std::string explain_not_finite(const Problem& problem, const Graph& graph, const std::string& path,
                               const Error& error) {
  const std::vector<alidade_problem_variables> variables = problem.variable_sets();
  alidade_factor_set set = 0;
  for (const alidade_problem_factors& factors : problem.factor_sets()) {
    const std::vector<double> chi2 = graph.chi2(set++);
    const auto factor =
        std::ranges::find_if(chi2, [](double each) { return !std::isfinite(each); }) - chi2.begin();
    if (factor == std::ssize(chi2)) continue;
    const alidade_array& numbers = *factors.variables;
    std::vector<std::string> names;
    for (std::int64_t slot = 0; slot < numbers.shape[1]; ++slot) {
      const alidade_problem_variables& of = variables[factors.sets[slot]];
      const std::int64_t offset = factor * numbers.strides[0] + slot * numbers.strides[1];
      const auto row =
          static_cast<const std::int32_t*>(numbers.data)[offset / sizeof(std::int32_t)];
      names.push_back(fmt::format("{} {}", of.name, of.ids[row]));
    }
    return fmt::format("{}{}: the {} of {} has no finite cost at the starting state", path,
                       factors.lines != nullptr ? fmt::format(":{}", factors.lines[factor]) : "",
                       factors.name, fmt::join(names, ", "));
  }
  return fmt::format("{}: {} (factors count from 0, in the file's order)", path, error.what());
}

void check_plot(const SolveFlags& flags) {
  namespace fs = std::filesystem;
  // A name without an extension, such as /dev/stdout, promises no other format.
  const fs::path extension = fs::path(flags.plot).extension();
  if (!extension.empty() && strcasecmp(extension.c_str(), ".svg") != 0) {
    throw UsageError(fmt::format("--plot {}: a plot is SVG; name it FILE.svg", flags.plot));
  }
  const auto resolved = [](const std::string& name) {
    std::error_code pipe;
    const fs::path path = fs::weakly_canonical(fs::absolute(name), pipe);
    return path.has_filename() ? path : path.parent_path();
  };
  const fs::path plot = resolved(flags.plot);
  for (const std::string& other : {flags.problem, flags.output}) {
    if (other.empty() || plot.empty()) continue;
    if (plot == resolved(other) || (plot.parent_path() == resolved(other) && extension.empty())) {
      throw UsageError(fmt::format(
          "--plot {} would write over {}; give it a name of its own, FILE.svg", flags.plot, other));
    }
  }
  // A folder that is yet to be written will be there in time.
  if (fs::is_directory(flags.problem) && !flags.output.empty() &&
      plot.parent_path() == resolved(flags.output))
    return;
  call(alidade_problem_check_output, nullptr, flags.plot.c_str());
}

std::vector<double> cost_curve(const Run& run) {
  std::vector<double> costs;
  costs.reserve(run.trace.size());
  for (const auto& [seconds, cost] : run.trace) costs.push_back(cost);
  std::erase_if(costs, [](double cost) { return !std::isfinite(cost); });
  return costs;
}

}  // namespace

void solve(const SharedFlags& shared, const SolveFlags& flags) {
  const Options options = checked_options("solve", flags.options);
  Options context_options = checked_options("context", shared.context);
  const Options problem_options = checked_options("problem", flags.problem_options);
  if (!flags.plot.empty()) check_plot(flags);

  Overhead overhead;
  const Stopwatch reading;
  Problem problem = read_problem(shared, flags, problem_options);
  overhead.read = reading.seconds();
  if (!flags.output.empty()) problem.check_output(flags.output);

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
    } while (std::ssize(runs) < flags.repeat && !interrupted());
  } catch (const Error& error) {
    if (error.status() != ALIDADE_NOT_FINITE) throw;
    throw Error(error.status(), explain_not_finite(problem, graph, flags.problem, error));
  }
  const Run& run = median(runs);

  if (!flags.output.empty()) {
    const Stopwatch writing;
    problem.update(graph);
    problem.write(flags.output);
    overhead.write = writing.seconds();
  }
  if (!flags.plot.empty()) problem.plot(graph, cost_curve(run), flags.plot);
  (shared.json ? print_as_json : print_as_text)({problem.info(), context.info(), run, overhead});
  if (run.summary.termination == ALIDADE_CANCELLED) {
    throw std::runtime_error(flags.output.empty()
                                 ? "interrupted"
                                 : "interrupted; the best state so far is in " + flags.output);
  }
}

}  // namespace alidade::cli
