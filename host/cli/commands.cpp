#include "host/cli/commands.hpp"

#include <csignal>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace alidade::cli {
namespace {

volatile std::sig_atomic_t interrupt_caught = 0;

}  // namespace

std::string typed_or(const TypedOptions& typed, const std::string& name, const char* otherwise) {
  const auto found = typed.find(name);
  return found != typed.end() ? found->second : otherwise;
}

Options checked_options(const char* owner, const TypedOptions& typed,
                        const alidade_context* context) {
  Options options;
  for (const auto& [name, value] : typed) options.set(name, value);
  try {
    call(alidade_options_check, options.get(), context, owner);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  return options;
}

Context open_context(const Options& options, const SharedFlags& shared) {
  Context context(options);
  const alidade_log_fn log = [](void*, alidade_log_level, const char* message) {
    std::fprintf(stderr, "alidade: %s\n", message);
  };
  call(alidade_context_set_log, context.get(),
       shared.verbose ? ALIDADE_LOG_DEBUG : ALIDADE_LOG_WARNING, log, nullptr);
  for (const std::string& plugin : shared.plugins) {
    // The library never searches the working directory, but a file typed here is meant.
    const bool here = plugin.ends_with(".so") && std::filesystem::exists(plugin);
    context.load_plugin(here ? std::filesystem::absolute(plugin).string() : plugin);
  }
  return context;
}

void print_json(const nlohmann::ordered_json& value) {
  fmt::print("{}\n", value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::vector<const char*> element_names(std::uint64_t types) {
  std::vector<const char*> names;
  for (alidade_element_type type = 0; types != 0; ++type, types >>= 1) {
    if ((types & 1U) != 0) names.push_back(alidade_element_name(type));
  }
  return names;
}

void catch_interrupt() {
  struct sigaction action{};
  if (sigaction(SIGINT, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) return;
  action.sa_handler = [](int /*signal*/) { interrupt_caught = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
}

bool interrupted() { return interrupt_caught != 0; }

}  // namespace alidade::cli
