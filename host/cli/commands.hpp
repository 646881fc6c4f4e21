// The commands, and what they all take. They use the library through its C API alone.
#pragma once

#include <algorithm>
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

struct MatchFlags {
  std::string query, train;  ///< Without `train`, `query` is a folder.
  std::string output, pairs, mask, keypoints, query_keypoints, train_keypoints, geometry;
  TypedOptions options, collection_options;
  int overlap = 0;
  int repeat = 1;
};

struct DotFlags {
  std::string a, b, mask;
  std::string reduction = "dot";
  int repeat = 1;
};

struct FilterFlags {
  std::string name, input, output;
  TypedOptions options, write_options;
  int repeat = 1;
};

struct RegisterFlags {
  std::string source, target, output, guess;
  TypedOptions options, write_options;
  int repeat = 1;
};

struct FilterInfo {
  std::string name;
  std::vector<alidade_option_info> options;
};

void solve(const SharedFlags& shared, const SolveFlags& flags);
void match(const SharedFlags& shared, const MatchFlags& flags);
void dot(const SharedFlags& shared, const DotFlags& flags);
void filter(const SharedFlags& shared, const FilterFlags& flags);
void register_clouds(const SharedFlags& shared, const RegisterFlags& flags);
void list_plugins(const SharedFlags& shared);
void check_plugin(const SharedFlags& shared, const std::string& file);
void new_plugin(const SharedFlags& shared, const std::string& name);
std::vector<FilterInfo> list_filters(const SharedFlags& shared);

/// Throws UsageError for flags that do not go together.
void check_usage(const MatchFlags& flags);
std::string typed_or(const TypedOptions& typed, const std::string& name, const char* otherwise);
/// Throws UsageError for a value that `owner` does not take.
Options checked_options(const char* owner, const TypedOptions& typed,
                        const alidade_context* context = nullptr);
/// With the plugins that the flags name, and a log on standard error.
Context open_context(const Options& options, const SharedFlags& shared);
void print_json(const nlohmann::ordered_json& value);
/// Of the types whose bit `1 << type` is set.
std::vector<const char*> element_names(std::uint64_t types);

/// From here on the first Ctrl-C only sets interrupted(), and a second ends the process.
void catch_interrupt();
bool interrupted();

/// One of a repeated job's runs.
struct Timed {
  double taken;

  [[nodiscard]] double seconds() const { return taken; }
};

/// Sorts the runs by their time.
template <class Run>
const Run& median(std::vector<Run>& runs) {
  std::ranges::sort(runs, {}, &Run::seconds);
  return runs[(runs.size() - 1) / 2];
}

}  // namespace alidade::cli
