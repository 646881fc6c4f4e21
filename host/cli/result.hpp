// What `alidade solve` prints.
#pragma once

#include <utility>
#include <vector>

#include <alidade/alidade.h>

namespace alidade::cli {

struct Run {
  alidade_summary summary;
  double setup_seconds;
  std::vector<std::pair<double, double>> trace;

  [[nodiscard]] double seconds() const { return setup_seconds + summary.solve_seconds; }
};

/// Times that are spent once, however often the job is repeated.
struct Overhead {
  double read = 0, start = 0, write = 0;
};

struct Result {
  alidade_problem_info problem;
  alidade_context_info context;
  Run run;
  Overhead overhead;
};

void print_as_json(const Result& result);
void print_as_text(const Result& result);

}  // namespace alidade::cli
