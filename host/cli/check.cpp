// `alidade plugins check`. A child process runs the plugin, and tells of its progress in lines of
// JSON. If it dies, the last line says where, and another takes up the next component.
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <optional>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "host/cli/check_kinds.hpp"
#include "host/cli/commands.hpp"

namespace alidade::cli {
namespace {

using Json = nlohmann::ordered_json;
using File = std::unique_ptr<std::FILE, decltype([](std::FILE* file) { std::fclose(file); })>;

constexpr unsigned kPatienceSeconds = 60;

class Child {
 public:
  Child(SharedFlags shared, std::FILE* lines) : shared_(std::move(shared)), lines_(lines) {}

  void run(const std::string& file, std::int32_t first) {
    now_ = {
        {"number", -1}, {"name", file}, {"entry", "loading"}, {"fault", ""}, {"not_checked", ""}};
    try {
      tell(false);
      shared_.plugins.push_back(file);
      Context cpu = open_context(Options().set("device", "cpu"), shared_);
      const auto plugin = static_cast<std::int32_t>(cpu.plugins().size()) - 1;
      const alidade_plugin& table = table_in(cpu.plugins().back().file);
      const std::vector<alidade_component_info> components = cpu.components(plugin);
      open_cuda(components);
      for (std::int32_t i = first; i < std::ssize(components); ++i) {
        now_.update({{"number", i},
                     {"name", components[i].name},
                     {"entry", ""},
                     {"fault", ""},
                     {"not_checked", ""}});
        check(*table.components[i], components[i], cpu);
        tell(true);
      }
    } catch (const Error& cause) {
      now_["fault"] = cause.what();
      tell(true);
    }
  }

 private:
  /// The library has loaded the file, and found its tables sound.
  static const alidade_plugin& table_in(const char* file) {
    void* entry = dlsym(dlopen(file, RTLD_NOW | RTLD_NOLOAD), "alidade_plugin_entry");
    return *reinterpret_cast<decltype(&alidade_plugin_entry)>(entry)(ALIDADE_ABI_VERSION);
  }

  void open_cuda(const std::vector<alidade_component_info>& components) {
    const bool wanted = std::ranges::any_of(components, [](const alidade_component_info& each) {
      return each.kind == ALIDADE_FACTOR_TYPE && (each.devices >> ALIDADE_CUDA & 1U) != 0;
    });
    if (!wanted) return;
    Context context = open_context(checked_options("context", shared_.context), shared_);
    if (context.info().device_kind == ALIDADE_CUDA) cuda_ = std::move(context);
  }

  void check(const alidade_component& table, const alidade_component_info& info, Context& cpu) {
    Caller caller([this](const std::string& entry) {
      if (std::exchange(now_["entry"], entry) != entry) tell(false);
    });
    const bool has_cuda = (info.devices >> ALIDADE_CUDA & 1U) != 0;
    std::string left_out = has_cuda ? "its CUDA kernels" : "";
    try {
      if ((info.devices >> ALIDADE_CPU & 1U) == 0) {
        left_out = "all but its table, since it does not run on the CPU";
      } else if (info.kind == ALIDADE_FACTOR_TYPE) {
        Context* cuda = has_cuda && cuda_ ? &*cuda_ : nullptr;
        const std::string own =
            check_factor_type(caller, reinterpret_cast<const alidade_factor_type&>(table),
                              *info.factor_shape, cpu, cuda);
        if (!own.empty() || cuda != nullptr) left_out = own;
      } else if (info.kind == ALIDADE_VARIABLE_TYPE) {
        check_variable_type(caller, reinterpret_cast<const alidade_variable_type&>(table));
      } else if (info.kind == ALIDADE_LOSS) {
        check_loss(caller, reinterpret_cast<const alidade_loss&>(table));
      } else {
        left_out = "all but its table";
      }
      now_.update({{"entry", ""}, {"not_checked", left_out}});
    } catch (const std::runtime_error& cause) {
      now_["fault"] = cause.what();
    }
  }

  void tell(bool done) {
    alarm(kPatienceSeconds);
    fmt::print(lines_, "{}\n",
               Json{done, now_}.dump(-1, ' ', false, Json::error_handler_t::replace));
    std::fflush(lines_);
  }

  SharedFlags shared_;
  std::FILE* lines_;
  std::optional<Context> cuda_;
  Json now_;
};

std::string death_by(int status) {
  if (!WIFSIGNALED(status))
    return fmt::format("it ends the process with status {}", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGALRM)
    return fmt::format("it does not return in {} seconds", kPatienceSeconds);
  return fmt::format("it crashes: {}", sigdescr_np(WTERMSIG(status)));
}

/// Adds the results from component `first` on. Returns the next to check, if the child died in one.
std::optional<std::int32_t> run_child(const SharedFlags& shared, const std::string& file,
                                      std::int32_t first, Json& results) {
  const File lines(std::tmpfile());
  const pid_t child = lines ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    dup2(STDERR_FILENO, STDOUT_FILENO);  // what a plugin prints is no part of the result
    try {
      Child(shared, lines.get()).run(file, first);
    } catch (...) {
      std::abort();  // or the child would go on as its parent
    }
    fmt::print(lines.get(), "[true, null]\n");
    std::fflush(nullptr);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  std::fseek(lines.get(), 0, SEEK_SET);
  Json last;
  std::string line;
  for (int letter = 0; (letter = std::fgetc(lines.get())) != EOF;) {
    line += static_cast<char>(letter);
    if (letter != '\n') continue;
    const Json told = Json::parse(std::exchange(line, {}));
    if (told[1].is_null()) return std::nullopt;
    last = told[1];
    if (told[0] == true) results.push_back(last);
  }
  last["fault"] = death_by(status);
  results.push_back(last);
  const std::int32_t number = last.value("number", -1);
  return number >= 0 ? std::optional(number + 1) : std::nullopt;
}

}  // namespace

void check_plugin(const SharedFlags& shared, const std::string& file) {
  checked_options("context", shared.context);
  Json results = Json::array();
  for (std::optional next = 0; next;) next = run_child(shared, file, *next, results);
  int faults = 0;
  for (Json& result : results) {
    result.erase("number");
    const std::string name = result.value("name", "");
    const std::string fault = result.value("fault", "");
    const std::string left_out = result.value("not_checked", "");
    faults += fault.empty() ? 0 : 1;
    if (shared.json) continue;
    if (!fault.empty()) {
      fmt::print("FAULT {}, in {}: {}\n", name, result.value("entry", ""), fault);
    } else {
      fmt::print("ok    {}{}{}\n", name, left_out.empty() ? "" : "; not checked: ", left_out);
    }
  }
  if (shared.json) print_json({{"components", results}});
  if (faults > 0)
    throw std::runtime_error(fmt::format("{} has {} fault{}", file, faults, faults > 1 ? "s" : ""));
}

}  // namespace alidade::cli
