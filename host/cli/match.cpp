#include <algorithm>
#include <unistd.h>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "host/cli/batch_matcher.hpp"
#include "host/stopwatch.hpp"

namespace alidade::cli {
namespace {

using host::Stopwatch;

struct Run {
  std::int64_t matches = 0;
  double setup = 0, match = 0;

  [[nodiscard]] double seconds() const { return setup + match; }
};

/// The CSV, and progress on a terminal.
class Output {
 public:
  Output(const SharedFlags& shared, const MatchFlags& flags, const MatchInput& input, int threads)
      : flags_(&flags),
        input_(&input),
        threads_(threads),
        wanted_(!flags.output.empty() || !shared.json),
        shown_(isatty(STDERR_FILENO) != 0 && !shared.verbose &&
               (!flags.output.empty() || shared.json || isatty(STDOUT_FILENO) == 0)) {}

  void add(const alidade_matches_info& matches, const PairSequence& pairs) {
    const Stopwatch writing;
    if (wanted_) write(matches, pairs.done());
    seconds_ += writing.seconds();
    if (shown_ && input_->names() != nullptr) {
      fmt::print(stderr, "{} of {} pairs{}", pairs.taken(), pairs.count(),
                 pairs.done() ? '\n' : '\r');
    }
  }
  [[nodiscard]] double seconds() const { return seconds_; }
  [[nodiscard]] bool shown() const { return shown_; }

 private:
  /// The file is begun late, and from then on Ctrl-C waits for the batch, so that it can be
  /// removed.
  void write(const alidade_matches_info& matches, bool last) {
    if (!writer_) {
      if (!flags_->output.empty()) catch_interrupt();
      writer_.emplace(flags_->output, input_->names(), std::ssize(input_->descriptors), threads_);
    }
    writer_->add(matches);
    if (interrupted()) throw std::runtime_error("interrupted; nothing was written");
    if (last) writer_->finish();
  }

  const MatchFlags* flags_;
  const MatchInput* input_;
  int threads_;
  bool wanted_, shown_;
  std::optional<MatchWriter> writer_;
  double seconds_ = 0;
};

/// `output` may be null.
Run run_once(const MatchInput& input, const Context& context, const Options& collection_options,
             const Options& options, const TypedOptions& typed, Output* output) {
  Run run;
  const Stopwatch setting_up;
  BatchMatcher matcher(input, context, collection_options, typed);
  run.setup = setting_up.seconds();
  do {
    const Stopwatch matching;
    const alidade_matches_info found = matcher.next(options);
    run.match += matching.seconds();
    run.matches += found.count;
    if (output != nullptr) output->add(found, matcher.pairs());
  } while (!matcher.pairs().done());
  return run;
}

}  // namespace

void match(const SharedFlags& shared, const MatchFlags& flags) {
  const Options options = checked_options("match", flags.options);
  const Options collection_options = checked_options("collection", flags.collection_options);
  Options context_options = checked_options("context", shared.context);
  check_usage(flags);
  if (!flags.output.empty()) call(alidade_problem_check_output, nullptr, flags.output.c_str());

  const Stopwatch reading;
  MatchInput input(flags);
  double read = reading.seconds();

  const Stopwatch starting;
  context_options.set("expected_compared_bytes", std::max(input.compared_bytes(), 1.0));
  Context context = open_context(context_options, shared);
  const double start = starting.seconds();

  const Stopwatch converting;
  input.convert_for(typed_or(flags.options, "metric", "auto"), context);
  read += converting.seconds();

  const alidade_context_info info = context.info();
  Output output(shared, flags, input, info.threads);
  std::vector<Run> runs;
  for (int left = flags.repeat; left > 0; --left) {
    runs.push_back(run_once(input, context, collection_options, options, flags.options,
                            left == 1 ? &output : nullptr));
  }
  const Run& run = median(runs);

  if (shared.json) {
    print_json({{"sets", input.descriptors.size()},
                {"pairs", input.pairs().count()},
                {"matches", run.matches},
                {"device", info.device},
                {"cuda_failure", info.cuda_failure},
                {"threads", info.threads},
                {"peak_bytes", context.info().peak_bytes_reserved},
                {"seconds",
                 {{"read", read},
                  {"start", start},
                  {"setup", run.setup},
                  {"match", run.match},
                  {"write", output.seconds()}}}});
  } else if (output.shown() || flags.repeat > 1) {
    fmt::print(stderr,
               "{} matches on {}; seconds: read {:.3g}, start {:.3g}, set up {:.3g}, match {:.3g}, "
               "write {:.3g}\n",
               run.matches, info.device, read, start, run.setup, run.match, output.seconds());
  }
}

}  // namespace alidade::cli
