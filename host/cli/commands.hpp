// The commands, and what they all take. They use the library through its C API alone.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include <alidade/client.hpp>
#include <nlohmann/json_fwd.hpp>

namespace alidade::cli {

/// Ends the command with exit status 2.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Options as they were typed, by their names in the library.
using TypedOptions = std::map<std::string, std::string>;

struct SharedFlags {
  TypedOptions context;
  std::vector<std::string> plugins;
  bool json = false;
  bool verbose = false;
};

struct SolveFlags {
  std::string problem, output, plot;
  TypedOptions problem_options, options;
  int repeat = 1;
};

void solve(const SharedFlags& shared, const SolveFlags& flags);
void list_plugins(const SharedFlags& shared);

/// Throws UsageError for a value that `owner` does not take.
Options checked_options(const char* owner, const TypedOptions& typed);
/// With the plugins that the flags name, and a log on standard error.
Context open_context(const Options& options, const SharedFlags& shared);
void print_json(const nlohmann::ordered_json& value);

}  // namespace alidade::cli
