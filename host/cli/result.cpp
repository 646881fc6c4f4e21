#include "host/cli/result.hpp"

#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "host/cli/commands.hpp"

namespace alidade::cli {
namespace {

std::vector<std::string> lines_of(const char* text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

void print_problem(const alidade_problem_info& problem) {
  fmt::print("problem  {}: {} variables, {} factors\n", problem.format, problem.variable_count,
             problem.factor_count);
  const auto note = [](std::int64_t count, const char* what) {
    if (count > 0) fmt::print("         {}: {}\n", what, count);
  };
  note(problem.anchor_count, "unconnected parts held by a pose");
  note(problem.guessed_count, "vertices without a line, given a start");
  note(problem.unused_count, "observations that their camera cannot see, left out");
  note(problem.indefinite_count, "indefinite information matrices, projected to semidefinite");
  for (const std::string& line : lines_of(problem.notes)) fmt::print("         {}\n", line);
}

}  // namespace

void print_as_json(const Result& result) {
  const auto& [problem, context, run, overhead] = result;
  const alidade_summary& summary = run.summary;
  print_json({{"initial_cost", summary.initial_cost},
              {"final_cost", summary.final_cost},
              {"iterations", summary.iterations},
              {"linear_iterations", summary.linear_iterations},
              {"termination", summary.termination_name},
              {"reason", summary.reason},
              {"initialiser", summary.initialiser},
              {"format", problem.format},
              {"variables", problem.variable_count},
              {"factors", problem.factor_count},
              {"anchors", problem.anchor_count},
              {"guessed_vertices", problem.guessed_count},
              {"unused_observations", problem.unused_count},
              {"indefinite_information", problem.indefinite_count},
              {"notes", lines_of(problem.notes)},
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
}

void print_as_text(const Result& result) {
  const auto& [problem, context, run, overhead] = result;
  const alidade_summary& summary = run.summary;
  print_problem(problem);
  if (std::string_view(summary.initialiser) != "none") {
    fmt::print("start    the estimate of the initialiser {}\n", summary.initialiser);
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

}  // namespace alidade::cli
