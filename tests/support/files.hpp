// What the tests of file formats share.
#pragma once

#include "tests/support/harness.hpp"

namespace alidade::test {

/// With every match of a regular expression replaced.
std::string replaced(const std::string& text, const std::string& pattern, const std::string& by);

/// A text of lines and words, as editors and other programs save it.
std::vector<std::string> ways_to_save(const std::string& text);

/// The numbers after `start` on the one line that begins with it.
std::vector<double> numbers_after(const std::string& text, const std::string& start);

/// A problem that was read, solved and updated.
struct Solved {
  explicit Solved(const std::string& path, const Options& problem_options = {},
                  const Options& solve_options = tight());
  static Options tight();

  Context context;
  Problem problem;
  Graph graph;
  alidade_summary summary;
};

/// Writes as on a disk that is full after so many bytes of any file.
alidade_status write_with_room_for(int bytes, const Problem& problem, const std::string& path);

/// At the stored state.
double cost_of(const std::string& path, const Options& problem_options = {});

}  // namespace alidade::test
