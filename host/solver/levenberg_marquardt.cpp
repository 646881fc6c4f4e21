#include "host/solver/levenberg_marquardt.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <utility>

#include "host/fail.hpp"
#include "host/solver/step_control.hpp"

namespace alidade::host {
namespace {

/// Below this many Jacobian entries, doubles cost no time worth saving.
constexpr std::int64_t kFewEntries = 1 << 16;

/// A linearization and the solver on it, in one precision.
struct Model {
  Model(Graph& graph, Plan& plan, LinearChoice& choice, const SolveOptions& options,
        Precision precision)
      : linearization(graph, precision,
                      options.derivative_precision.value_or(graph.device().facts().slow_doubles
                                                                ? Precision::kFloat
                                                                : Precision::kDouble)),
        solver(graph, plan, linearization, choice) {}

  Linearization linearization;
  LinearSolver solver;
};

struct Size {
  std::int64_t rows = 0, entries = 0;

  explicit Size(Graph& graph) {
    for (const FactorTable& factors : graph.factors()) {
      const std::int64_t set_rows = std::int64_t{factors.count()} * factors.rows();
      rows += set_rows;
      for (const alidade_slot& slot : factors.type().shape.slots) entries += set_rows * slot.size;
    }
  }
};

const char* name_of(alidade_termination termination) {
  constexpr std::array kNames{"converged", "iteration_limit", "time_limit", "cancelled", "stalled"};
  return kNames.at(termination);
}

class Minimiser {
 public:
  Minimiser(Graph& graph, Plan& plan, const SolveOptions& options, const ProgressCallback& progress,
            const Stopwatch& clock)
      : graph_(&graph),
        plan_(&plan),
        options_(&options),
        progress_(&progress),
        clock_(&clock),
        size_(graph),
        trial_(graph),
        control_(options),
        choice_(plan, graph.device().facts().speeds, options.linear_solver),
        may_promote_(!options.jacobian_precision) {
    use(options.jacobian_precision.value_or(size_.entries < kFewEntries ? Precision::kDouble
                                                                        : Precision::kFloat));
  }

  alidade_summary run() {
    summary_.plan_seconds = clock_->seconds();
    std::optional<Ending> ending = start();
    while (!ending) ending = iterate();

    summary_.termination = ending->termination;
    summary_.termination_name = name_of(ending->termination);
    summary_.reason = ending->reason;
    summary_.linear_solver = model_->solver.name();
    summary_.jacobian_precision = in_float() ? "float" : "double";
    summary_.reduced_size = plan_->structure().reduced_size;
    summary_.solve_seconds = clock_->seconds() - summary_.plan_seconds;
    return summary_;
  }

 private:
  std::optional<Ending> start() {
    linearize();
    const double cost = model_->linearization.cost();
    if (!std::isfinite(cost)) refuse_start();
    summary_.initial_cost = summary_.final_cost = cost;
    control_.start(cost, size_.rows);
    return after({sizeof(alidade_progress), 0, 1, 0, cost, control_.damping().factor, 0, 0},
                 std::nullopt);
  }

  std::optional<Ending> iterate() {
    linearize();
    const Damping damping = control_.damping();
    const Trial trial =
        model_->solver.try_step(summary_.final_cost, damping, control_.accuracy(), trial_);
    linearized_ = false;
    if (trial.acceptable()) {
      trial_.accept();
      summary_.final_cost = trial.cost_after;
      ++summary_.accepted_iterations;
    }
    ++summary_.iterations;
    summary_.linear_iterations += trial.linear_iterations;

    std::optional<Ending> ending = control_.judge(trial);
    if (control_.needs_double() && promote()) {
      control_.start_afresh();
      ending.reset();
    } else if (!std::isfinite(trial.predicted()) && find_non_finite()) {
      if (summary_.accepted_iterations == 0) refuse_start();
      ending = Ending{ALIDADE_STALLED, "a factor's derivative is not finite at the present state"};
    }
    return after({sizeof(alidade_progress), summary_.iterations, trial.acceptable() ? 1 : 0,
                  trial.linear_iterations, summary_.final_cost, damping.factor, trial.quality(), 0},
                 ending);
  }

  /// Reports an iteration, and adds the reasons to stop that lie outside the solver.
  std::optional<Ending> after(alidade_progress progress, std::optional<Ending> ending) {
    progress.seconds = clock_->seconds();
    graph_->device().log().write(
        ALIDADE_LOG_DEBUG, "iteration {}: cost {:.9g}, damping {:.1e}, quality {:.3f}, {} linear",
        progress.iteration, progress.cost, progress.damping, progress.quality,
        progress.linear_iterations);
    const bool cancelled = !(*progress_)(progress);
    if (ending) return ending;
    if (progress.cost == 0) return Ending{ALIDADE_CONVERGED, "the cost is zero"};
    if (cancelled) return Ending{ALIDADE_CANCELLED, "the progress callback asked to stop"};
    if (progress.iteration >= options_->max_iterations) {
      return Ending{ALIDADE_ITERATION_LIMIT, "max_iterations was reached"};
    }
    if (progress.seconds >= options_->max_seconds) {
      return Ending{ALIDADE_TIME_LIMIT, "max_seconds was reached"};
    }
    return std::nullopt;
  }

  void linearize() {
    if (!linearized_) model_->linearization.linearize();
    linearized_ = true;
  }

  std::optional<std::string> find_non_finite() {
    linearize();
    return model_->linearization.find_non_finite();
  }

  [[noreturn]] void refuse_start() {
    fail(ALIDADE_NOT_FINITE, "at the starting state, {}; check its constants and its variables",
         find_non_finite().value_or("the cost overflows"));
  }

  void use(Precision precision) {
    model_.reset();  // first, so that the pool can free its memory if it has to
    model_ = std::make_unique<Model>(*graph_, *plan_, choice_, *options_, precision);
    linearized_ = false;
  }

  [[nodiscard]] bool in_float() const {
    return model_->linearization.precision() == Precision::kFloat;
  }

  /// Where there is no room for doubles, the solve goes on in float.
  bool promote() {
    if (!in_float() || !std::exchange(may_promote_, false)) return false;
    Log& log = graph_->device().log();
    try {
      use(Precision::kDouble);
      log.write(ALIDADE_LOG_INFO, "turned to double Jacobians");
    } catch (const Error& error) {
      if (error.status() != ALIDADE_OUT_OF_MEMORY) throw;
      use(Precision::kFloat);
      log.write(ALIDADE_LOG_WARNING, "staying with float Jacobians: {}", error.what());
    }
    return !in_float();
  }

  Graph* graph_;
  Plan* plan_;
  const SolveOptions* options_;
  const ProgressCallback* progress_;
  const Stopwatch* clock_;
  Size size_;
  TrialState trial_;
  StepControl control_;
  LinearChoice choice_;
  std::unique_ptr<Model> model_;
  bool linearized_ = false;
  bool may_promote_;
  alidade_summary summary_{};
};

}  // namespace

alidade_summary levenberg_marquardt(Graph& graph, Plan& plan, const SolveOptions& options,
                                    const ProgressCallback& progress, const Stopwatch& clock) {
  return Minimiser(graph, plan, options, progress, clock).run();
}

}  // namespace alidade::host
