#include <cmath>
#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "host/cli/commands.hpp"
#include "host/stopwatch.hpp"

namespace alidade::cli {
namespace {

using host::Stopwatch;

/// A file that need not be named.
class Input {
 public:
  explicit Input(const std::string& path) {
    if (!path.empty()) array_ = file_.emplace(path).array();
  }

  [[nodiscard]] const alidade_array* get() const { return file_ ? &array_ : nullptr; }

 private:
  std::optional<Npy> file_;
  alidade_array array_{};
};

std::string text_of(const alidade_reduced& result) {
  if (result.exact != 0) return fmt::format("{}", integer_of(result));
  return std::isnan(result.value) ? "nan" : fmt::format("{:.17g}", result.value);
}

/// An unknown reduction is left for the library to refuse.
void check_file_count(Context& context, const DotFlags& flags) {
  alidade_context_discover_plugins(context.get(), nullptr);  // files at fault are logged
  for (std::int32_t plugin = 0; plugin < std::ssize(context.plugins()); ++plugin) {
    for (const alidade_component_info& known : context.components(plugin)) {
      if (known.name != flags.reduction || known.kind != ALIDADE_REDUCTION) continue;
      if (known.array_count == (flags.b.empty() ? 1 : 2)) return;
      throw UsageError(
          fmt::format("{} takes {}", known.name, flags.b.empty() ? "two files" : "one file"));
    }
  }
}

/// The library's message, led by the files that its names stand for.
Error with_files(const Error& cause, const DotFlags& flags) {
  if (cause.status() != ALIDADE_INVALID_ARGUMENT) return cause;
  std::string files = flags.a + " (a)";
  if (!flags.b.empty()) files += ", " + flags.b + " (b)";
  if (!flags.mask.empty()) files += ", " + flags.mask + " (mask)";
  return {cause.status(), fmt::format("{}: {}", files, cause.what())};
}

}  // namespace

void dot(const SharedFlags& shared, const DotFlags& flags) {
  // The CPU is through an array in host memory sooner than an upload is, so no job is worth CUDA.
  Options options = checked_options("context", shared.context);
  options.set("expected_factors", 1);

  const Stopwatch reading;
  const Input a(flags.a), b(flags.b), mask(flags.mask);
  const double read = reading.seconds();
  if (mask.get() != nullptr && mask.get()->rank == 0) {
    throw std::runtime_error(flags.mask + " holds a single value, not a mask");
  }

  const Stopwatch starting;
  Context context = open_context(options, shared);
  check_file_count(context, flags);
  const double start = starting.seconds();

  alidade_reduced result{};
  std::vector<Timed> runs;
  for (int left = flags.repeat; left > 0; --left) {
    const Stopwatch reducing;
    try {
      result = reduce(context, flags.reduction.c_str(), *a.get(), b.get(), mask.get());
    } catch (const Error& cause) {
      throw with_files(cause, flags);
    }
    runs.push_back({reducing.seconds()});
  }
  const double seconds = median(runs).seconds();

  const alidade_context_info info = context.info();
  if (shared.json) {
    using Json = nlohmann::ordered_json;
    print_json({{"value", result.value},
                {"exact", result.exact != 0 ? Json(text_of(result)) : Json()},
                {"count", result.count},
                {"device", info.device},
                {"threads", info.threads},
                {"seconds", {{"read", read}, {"start", start}, {"reduce", seconds}}}});
    return;
  }
  fmt::print("{}\n", text_of(result));
  if (flags.repeat > 1) {
    fmt::print(stderr, "{} elements on {}; seconds: read {:.3g}, start {:.3g}, reduce {:.3g}\n",
               result.count, info.device, read, start, seconds);
  }
}

}  // namespace alidade::cli
