#include "tests/support/files.hpp"

#include <csignal>
#include <iterator>
#include <regex>
#include <sstream>
#include <sys/resource.h>

namespace alidade::test {

std::string replaced(const std::string& text, const std::string& pattern, const std::string& by) {
  const std::regex expression(pattern);
  CAPTURE(pattern);
  REQUIRE(std::regex_search(text, expression));
  return std::regex_replace(text, expression, by);
}

std::vector<std::string> ways_to_save(const std::string& text) {
  const auto with = [&](const char* pattern, const std::string& by) {
    return replaced(text, pattern, by);
  };
  return {text,
          with("\n", "\r\n"),
          with("\n", "\r"),
          with(" (?![a-zA-Z])", "\t"),
          with(" (?![a-zA-Z])", "    "),
          with("\n", " \n\n  "),
          with("\n$", ""),
          "\xEF\xBB\xBF" + text,
          "# a title\n" + with("\n", " # a note\n#\n"),
          "#" + std::string(300000, '-') + "\n" + text};
}

std::vector<double> numbers_after(const std::string& text, const std::string& start) {
  const std::string lines = "\n" + text;
  const std::size_t place = lines.find("\n" + start + " ");
  CAPTURE(start);
  REQUIRE(place != std::string::npos);
  REQUIRE(place == lines.rfind("\n" + start + " "));
  const std::size_t first = place + 1 + start.size();
  std::istringstream line(lines.substr(first, lines.find('\n', first) - first));
  return {std::istream_iterator<double>(line), {}};
}

Options Solved::tight() {
  Options options;
  options.set("cost_tolerance", 1e-13);
  return options;
}

Solved::Solved(const std::string& path, const Options& problem_options,
               const Options& solve_options)
    : context(make_context()),
      problem(path, context, problem_options),
      graph(problem.make_graph(context)),
      summary(graph.solve(solve_options)) {
  problem.update(graph);
}

alidade_status write_with_room_for(int bytes, const Problem& problem, const std::string& path) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{static_cast<rlim_t>(bytes), limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const alidade_status status = alidade_problem_write(problem.get(), path.c_str(), nullptr);
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);
  return status;
}

double cost_of(const std::string& path, const Options& problem_options) {
  return Solved(path, problem_options, Options().set("max_iterations", 0)).summary.initial_cost;
}

}  // namespace alidade::test
