// The benchmark's problems, and how one is timed through the C API.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tests/scenes/scene.hpp"

namespace alidade::bench {

struct Case {
  std::string name;
  /// A generated scene, or else `file` in the data folder.
  std::optional<scenes::Recipe> recipe;
  std::string file;
  /// The converged cost; 0 where none is published.
  double reference;
  /// Milliseconds to within 0.1% of it on an H100: the best GPU peer's, and our goal.
  double peer, goal;
};

/// A case's name, with ":SEED" for another seed of a generated one.
Case find_case(const std::string& name);
/// Nothing, and a printed line, if the case's file is not there.
std::optional<scenes::Scene> load(const Case& problem);

/// The cost over time, from host arrays.
struct Timing {
  struct Point {
    double seconds, cost;
  };
  std::vector<Point> trace;
  double seconds = 0;

  /// Until the cost is within 0.1% of `reference`; infinite if it never is.
  [[nodiscard]] double seconds_to(double reference) const;
};

struct Measurement {
  Timing timing;
  double setup_seconds;
  alidade_summary summary;
  double rescored_cost;  ///< Of the returned state, by the plain reference.
  double reference;      ///< The published cost, or else the one reached.
  bool same_bits;
  std::int64_t peak_bytes;
};

/// One run to warm up, and then the median of `repeats` by time to the reference.
Measurement measure(Context& context, const scenes::Scene& scene, double reference,
                    const Options& options, int repeats);

/// Returns whether `argument` is OPTION=VALUE.
bool set_option(Options& options, const std::string& argument);

/// Whether `name` holds one of `words`, or there are none.
bool is_wanted(const std::string& name, std::span<char*> words);

/// Runs a benchmark on its arguments, and returns its exit status.
int run_main(int argc, char** argv, void (*run)(std::span<char*>));

}  // namespace alidade::bench
