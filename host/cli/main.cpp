#include <algorithm>
#include <cstdio>
#include <exception>
#include <string_view>

#include <CLI/CLI.hpp>

#include "host/cli/commands.hpp"

namespace alidade::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

/// An option of the library's becomes a flag, so a new one needs no change here.
void add_option(CLI::App& command, const alidade_option_info& option, TypedOptions& typed) {
  std::string flag = std::string("--") + option.name;
  std::ranges::replace(flag, '_', '-');
  const std::string_view choices = option.choices;
  const char* kind = option.type == ALIDADE_OPTION_TEXT ? "TEXT" : "NUMBER";
  command
      .add_option_function<std::string>(
          flag, [&typed, name = option.name](const std::string& value) { typed[name] = value; },
          option.help)
      ->type_name(choices.empty() ? kind : option.choices)
      ->default_str(option.default_value);
}

void add_shared_flags(CLI::App& command, SharedFlags& shared) {
  for (const alidade_option_info& option : Options::describe("context")) {
    const std::string_view name = option.name;
    if (name == "device" || name == "threads") add_option(command, option, shared.context);
  }
  command.add_option("--plugin", shared.plugins, "Load this plugin first; may be repeated")
      ->type_name("FILE.so")
      ->allow_extra_args(false);
  command.add_flag("--json", shared.json, "Print the result as JSON");
  command.add_flag("-v,--verbose", shared.verbose, "Print the library's log on standard error");
}

void add_output(CLI::App& command, const char* flag, std::string& path, const char* type,
                const char* help) {
  command.add_option(flag, path, help)->type_name(type)->check([](const std::string& name) {
    return name.empty() || name == "-" ? "give a file's name" : "";
  });
}

int run(int argc, char** argv) {
  CLI::App app("Alidade: the geometry behind SLAM and structure from motion, on the GPU or the CPU",
               "alidade");
  app.set_version_flag("--version", alidade_version());
  app.require_subcommand(0, 1);
  SharedFlags shared;

  SolveFlags flags;
  CLI::App& solving = *app.add_subcommand("solve", "Solve a pose graph or a bundle adjustment");
  solving.add_option("PROBLEM", flags.problem, "A g2o, BAL or Bundler file, or a COLMAP folder")
      ->required()
      ->type_name("");
  add_output(solving, "-o,--output", flags.output, "OUT",
             "Write the solved problem here, in the format that it has");
  add_output(solving, "--plot", flags.plot, "FILE.svg",
             "Draw the problem before and after, the cost and the residuals");
  add_shared_flags(solving, shared);
  solving
      .add_option("--repeat", flags.repeat, "Set up and solve this often, and report the median")
      ->check(CLI::Range(1, 1000000));
  for (const auto& option : Options::describe("problem")) {
    add_option(solving, option, flags.problem_options);
  }
  for (const auto& option : Options::describe("solve")) add_option(solving, option, flags.options);
  solving.callback([&] { solve(shared, flags); });

  CLI::App& listing = *app.add_subcommand("plugins", "List the plugins and what they supply");
  add_shared_flags(listing, shared);
  listing.callback([&] { list_plugins(shared); });

  try {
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
