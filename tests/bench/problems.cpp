#include "tests/bench/problems.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <stdexcept>

#include <fmt/core.h>

#include "host/stopwatch.hpp"
#include "tests/scenes/data.hpp"

namespace alidade::bench {

using scenes::Recipe;
using scenes::Scene;

Case find_case(const std::string& name) {
  const std::vector<Case> cases{
      {"ladybug-49", {}, "bal/problem-49-7776-pre.txt", 13344.32, 49, 4.4},
      {"trafalgar-21", {}, "bal/problem-21-11315-pre.txt", 30378.64, 35, 1.8},
      {"street-1723", Recipe{"street", 1723, 156502, 678718, 1}, "", 180600.35, 436, 22},
      {"plaza-356", Recipe{"plaza", 356, 226730, 1255268, 1}, "", 376765.63, 38, 3.7},
      {"plaza-1778", Recipe{"plaza", 1778, 993923, 5001946, 1}, "", 1446348.7, 241, 20},
      {"plaza-13682", Recipe{"plaza", 13682, 4456117, 28987644, 1}, "", 9170465.9, 2579, 230},
  };
  const std::size_t colon = name.find(':');
  const auto found = std::ranges::find(cases, name.substr(0, colon), &Case::name);
  if (found == cases.end() || (colon != std::string::npos && !found->recipe)) {
    std::string names;
    for (const Case& each : cases) names += " " + each.name + (each.recipe ? "[:SEED]" : "");
    throw std::invalid_argument("there is no problem " + name + "; there are:" + names);
  }
  Case problem = *found;
  if (colon != std::string::npos && problem.recipe) {
    problem.name = name;
    problem.recipe->seed = std::stoull(name.substr(colon + 1));
    problem.reference = 0;
  }
  return problem;
}

std::optional<Scene> load(const Case& problem) {
  if (problem.recipe) return generate(*problem.recipe);
  const std::filesystem::path file = scenes::data_folder() / problem.file;
  if (exists(file)) return scenes::read_bal(file);
  fmt::print("{:<14} skipped: there is no {}\n", problem.name, file.string());
  return std::nullopt;
}

double Timing::seconds_to(double reference) const {
  const auto reached = std::ranges::find_if(
      trace, [&](const Point& point) { return point.cost <= 1.001 * reference; });
  return reached != trace.end() ? reached->seconds : INFINITY;
}

Measurement measure(Context& context, const Scene& scene, double reference, const Options& options,
                    int repeats) {
  context.trim();
  std::vector<Measurement> runs(repeats + 1);
  Scene solved = scene;
  std::vector<double> first_cameras;
  std::vector<double> first_points;
  bool same_bits = true;
  for (Measurement& run : runs) {
    const host::Stopwatch clock;
    Graph graph = scene.make_graph(context);
    run.setup_seconds = clock.seconds();
    run.summary = graph.solve(options, [&](const alidade_progress& now) {
      run.timing.trace.push_back({clock.seconds(), now.cost});
      return true;
    });
    run.timing.seconds = clock.seconds();
    run.setup_seconds += run.summary.plan_seconds;
    solved.take_state(graph);
    if (&run == runs.data()) {
      first_cameras = solved.cameras;
      first_points = solved.points;
    }
    same_bits = same_bits && solved.cameras == first_cameras && solved.points == first_points;
  }

  const double cost = solved.cost();
  if (reference == 0) reference = cost;
  if (repeats > 0) runs.erase(runs.begin());
  std::ranges::sort(runs, {},
                    [&](const Measurement& run) { return run.timing.seconds_to(reference); });
  Measurement median = runs[runs.size() / 2];
  median.rescored_cost = cost;
  median.reference = reference;
  median.same_bits = same_bits;
  median.peak_bytes = context.info().peak_bytes_reserved;
  return median;
}

bool set_option(Options& options, const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos) return false;
  options.set(argument.substr(0, equals), argument.substr(equals + 1));
  return true;
}

bool is_wanted(const std::string& name, std::span<char*> words) {
  const auto held = [&](const char* word) { return name.find(word) != std::string::npos; };
  return words.empty() || std::ranges::any_of(words, held);
}

int run_main(int argc, char** argv, void (*run)(std::span<char*>)) {
  try {
    run(std::span(argv, argc).subspan(1));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace alidade::bench
