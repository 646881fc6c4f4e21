#include <algorithm>
#include <cstdio>
#include <exception>
#include <string_view>
#include <utility>

#include <CLI/CLI.hpp>

#include "host/cli/commands.hpp"

namespace alidade::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

/// "--max-iterations", or "-k,--k" for a name of one letter.
std::string flag_of(const alidade_option_info& option) {
  std::string name = option.name;
  std::ranges::replace(name, '_', '-');
  return (name.size() == 1 ? "-" + name + ",--" : "--") + name;
}

/// An option of the library's becomes a flag, so a new one needs no change here.
void add_option(CLI::App& command, const alidade_option_info& option, TypedOptions& typed) {
  const std::string_view choices = option.choices;
  const char* kind = option.type == ALIDADE_OPTION_TEXT    ? "TEXT"
                     : option.type == ALIDADE_OPTION_REALS ? "NUMBERS"
                                                           : "NUMBER";
  command
      .add_option_function<std::string>(
          flag_of(option),
          [&typed, name = option.name](const std::string& value) { typed[name] = value; },
          option.help)
      ->type_name(choices.empty() ? kind : option.choices)
      ->default_str(option.default_value);
}

/// The flag of an option that is 0 or 1 needs no value.
void add_option_or_switch(CLI::App& command, const alidade_option_info& option,
                          TypedOptions& typed) {
  if (option.type != ALIDADE_OPTION_INTEGER || option.minimum != 0 || option.maximum != 1) {
    return add_option(command, option, typed);
  }
  command.add_flag_function(
      flag_of(option),
      [&typed, name = option.name](std::int64_t count) { typed[name] = count > 0 ? "1" : "0"; },
      option.help);
}

void add_shared_flags(CLI::App& command, SharedFlags& shared, bool takes_clouds = false) {
  for (const alidade_option_info& option : Options::describe("context")) {
    const std::string_view name = option.name;
    if (name == "device" || name == "threads" || (name == "neighbour_index" && takes_clouds))
      add_option(command, option, shared.context);
  }
  command.add_option("--plugin", shared.plugins, "Load this plugin first; may be repeated")
      ->type_name("FILE.so")
      ->allow_extra_args(false);
  command.add_flag("--json", shared.json, "Print the result as JSON");
  command.add_flag("-v,--verbose", shared.verbose, "Print the library's log on standard error");
}

CLI::Option* add_path(CLI::App& command, const char* flag, std::string& path, const char* type,
                      const char* help) {
  return command.add_option(flag, path, help)->type_name(type)->check([](const std::string& name) {
    return name.empty() || name == "-" ? "give a file's name" : "";
  });
}

void add_repeat(CLI::App& command, int& repeat, const char* help) {
  command.add_option("--repeat", repeat, help)->check(CLI::Range(1, 1000000));
}

void add_solve(CLI::App& app, SharedFlags& shared, SolveFlags& flags) {
  CLI::App& command = *app.add_subcommand("solve", "Solve a pose graph or a bundle adjustment");
  command.add_option("PROBLEM", flags.problem, "A g2o, BAL or Bundler file, or a COLMAP folder")
      ->required()
      ->type_name("");
  add_path(command, "-o,--output", flags.output, "OUT",
           "Write the solved problem here, in the format that it has");
  add_path(command, "--plot", flags.plot, "FILE.svg",
           "Draw the problem before and after, the cost and the residuals");
  add_shared_flags(command, shared);
  add_repeat(command, flags.repeat, "Set up and solve this often, and report the median");
  for (const auto& option : Options::describe("problem")) {
    add_option(command, option, flags.problem_options);
  }
  for (const auto& option : Options::describe("solve")) add_option(command, option, flags.options);
  command.callback([&] { solve(shared, flags); });
}

void add_match(CLI::App& app, SharedFlags& shared, MatchFlags& flags) {
  CLI::App& command = *app.add_subcommand("match", "Match descriptors in .npy files, exactly");
  add_path(command, "QUERY", flags.query, "",
           "A .npy file with a descriptor in each row, or a folder of such files")
      ->required();
  add_path(command, "TRAIN", flags.train, "", "The .npy file to search, unless QUERY is a folder");
  add_path(command, "-o,--output", flags.output, "OUT.csv",
           "Write the matches here, and not to standard output");
  for (const auto& option : Options::describe("match")) {
    add_option_or_switch(command, option, flags.options);
  }
  for (const auto& option : Options::describe("collection")) {
    add_option(command, option, flags.collection_options);
  }
  add_path(command, "--pairs", flags.pairs, "LIST",
           "Match only these pairs of the folder's files: two names a line");
  command
      .add_option("--overlap", flags.overlap,
                  "Match each of the folder's files with so many after it; 0 is all")
      ->type_name("N")
      ->check(CLI::Range(0, INT32_MAX).description(""));
  add_path(command, "--mask", flags.mask, "FILE.npy",
           "A row for each query and a column for each train row; 0 forbids the match");
  add_path(command, "--query-keypoints", flags.query_keypoints, "FILE.npy",
           "For --guide: x and y of each query");
  add_path(command, "--train-keypoints", flags.train_keypoints, "FILE.npy",
           "For --guide: x and y of each train row");
  add_path(command, "--keypoints", flags.keypoints, "FOLDER",
           "For --guide on a folder: keypoint files with the descriptor files' names");
  add_path(command, "--geometry", flags.geometry, "FILE.npy",
           "For --guide: the 3 x 3 matrix from query to train, or one for each pair");
  add_shared_flags(command, shared);
  command.get_option("--json")->description("Print counts and times as JSON; the CSV needs -o");
  add_repeat(command, flags.repeat, "Upload and match this often, and report the median");
  command.callback([&] { match(shared, flags); });
}

void add_dot(CLI::App& app, SharedFlags& shared, DotFlags& flags) {
  CLI::App& command =
      *app.add_subcommand("dot", "Take the dot product of two .npy files, or another reduction");
  add_path(command, "A", flags.a, "", "A .npy file of up to four dimensions")->required();
  add_path(command, "B", flags.b, "",
           "One of the same shape and type, unless the reduction takes one array");
  command.add_option("--reduction", flags.reduction, "dot, sum, norm, ncc, or one of a plugin's")
      ->type_name("NAME")
      ->capture_default_str();
  add_path(command, "--mask", flags.mask, "FILE.npy",
           "Bool or uint8 of A's shape, with or without its last axis; 0 leaves out");
  add_shared_flags(command, shared);
  add_repeat(command, flags.repeat, "Reduce this often, with any upload, and report the median");
  command.callback([&] { dot(shared, flags); });
}

void add_register(CLI::App& app, SharedFlags& shared, RegisterFlags& flags) {
  CLI::App& command =
      *app.add_subcommand("register", "Find the motion that lays one point cloud on another");
  add_path(command, "SOURCE", flags.source, "", "The cloud to move")->required();
  add_path(command, "TARGET", flags.target, "", "The cloud that stays")->required();
  add_path(command, "-o,--output", flags.output, "OUT", "Write the moved source here");
  command
      .add_option("--guess", flags.guess,
                  "Where to start: 3 or 4 rows of 4 numbers, or a file of them")
      ->type_name("MATRIX");
  for (const auto& option : Options::describe("registration")) {
    add_option_or_switch(command, option, flags.options);
  }
  for (const auto& option : Options::describe("cloud_write")) {
    add_option(command, option, flags.write_options);
  }
  add_shared_flags(command, shared, true);
  add_repeat(command, flags.repeat,
             "Register this often, from the raw clouds, and report the median");
  command.callback([&] { register_clouds(shared, flags); });
}

/// Filters and their options come from plugins, so those are loaded before the line is parsed.
void add_filter(CLI::App& app, SharedFlags& shared, FilterFlags& flags, int argc, char** argv) {
  CLI::App& group = *app.add_subcommand("filter", "Filter a point cloud");
  if (argc < 2 || argv[1] != group.get_name()) return;
  SharedFlags early;
  CLI::App scan;
  scan.allow_extras()->set_help_flag();
  scan.add_option("--plugin", early.plugins)->allow_extra_args(false);
  scan.parse(argc, argv);

  std::string known;
  for (const FilterInfo& each : list_filters(early)) {
    known += (known.empty() ? "" : ", ") + each.name;
    CLI::App& command = *group.add_subcommand(each.name);
    add_path(command, "IN", flags.input, "", "A PCD, PLY, LAS, KITTI or text file")->required();
    add_path(command, "-o,--output", flags.output, "OUT", "Write the result here")->required();
    for (const auto& option : each.options) add_option_or_switch(command, option, flags.options);
    for (const auto& option : Options::describe("cloud_write")) {
      add_option(command, option, flags.write_options);
    }
    add_shared_flags(command, shared, true);
    add_repeat(command, flags.repeat, "Filter this often, with any upload, and report the median");
    command.callback([&, name = each.name] {
      flags.name = name;
      filter(shared, flags);
    });
  }
  group.require_subcommand(0, 1);
  const std::string_view name = argc > 2 ? argv[2] : "";
  const auto named = [&](const CLI::App* command) { return command->get_name() == name; };
  if (name != "-h" && name != "--help" && std::as_const(group).get_subcommands(named).empty()) {
    throw UsageError("give a filter's name after \"filter\": " + known);
  }
}

void add_plugins(CLI::App& app, SharedFlags& shared, std::string& file) {
  CLI::App& listing = *app.add_subcommand("plugins", "List the plugins and what they supply");
  add_shared_flags(listing, shared);
  CLI::App& check = *listing.add_subcommand("check", "Look for faults in a plugin");
  add_path(check, "FILE.so", file, "", "A file, or a name on the search path")->required();
  add_shared_flags(check, shared);
  CLI::App& make = *listing.add_subcommand("new", "Write a project for a new plugin");
  add_path(make, "NAME", file, "", "Of the plugin, and of the folder to make")->required();
  add_shared_flags(make, shared);
  listing.require_subcommand(0, 1);
  listing.callback([&] {
    if (make.parsed()) return new_plugin(shared, file);
    check.parsed() ? check_plugin(shared, file) : list_plugins(shared);
  });
}

int run(int argc, char** argv) {
  CLI::App app("Alidade: the geometry behind SLAM and structure from motion, on the GPU or the CPU",
               "alidade");
  app.set_version_flag("--version", alidade_version());
  app.require_subcommand(0, 1);
  SharedFlags shared;
  SolveFlags solve_flags;
  add_solve(app, shared, solve_flags);
  MatchFlags match_flags;
  add_match(app, shared, match_flags);
  DotFlags dot_flags;
  add_dot(app, shared, dot_flags);
  RegisterFlags register_flags;
  add_register(app, shared, register_flags);
  FilterFlags filter_flags;
  std::string plugin_name;
  add_plugins(app, shared, plugin_name);

  try {
    add_filter(app, shared, filter_flags, argc, argv);
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) throw UsageError("give a command\n" + app.help());
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
  return 0;
}

}  // namespace
}  // namespace alidade::cli

int main(int argc, char** argv) {
  using namespace alidade::cli;
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "alidade: %s\n", error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? kBadUsage : kFailed;
  }
}
