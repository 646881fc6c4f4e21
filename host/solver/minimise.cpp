#include "host/solver/minimise.hpp"

#include <array>

#include "host/backend/step_rules.hpp"
#include "host/solver/algorithm.hpp"

namespace alidade::host {
namespace {

const char* name_of(alidade_termination termination) {
  constexpr std::array kNames{"converged", "iteration_limit", "time_limit", "cancelled", "stalled"};
  return kNames.at(termination);
}

/// A pose graph bends along directions with a billionth of its diagonal's curvature. The usual
/// damping hides those, and takes up to six times the steps. The gradients would pay for its lack.
double first_damping(const Workspace& work, const Start& start) {
  constexpr double kNearDamping = 1e-11;
  const MethodKind kind = work.solver().kind();
  const bool direct = kind == MethodKind::kDense || kind == MethodKind::kSparse;
  return work.options().chooses_damping && start.near && direct ? kNearDamping
                                                                : work.options().initial_damping;
}

std::unique_ptr<Optimiser> make_optimiser(Workspace& work, double cost, const Start& start) {
  switch (work.options().algorithm) {
    case Algorithm::kLevenbergMarquardt:
      return make_levenberg_marquardt(work, cost, first_damping(work, start));
    case Algorithm::kGradientDescent:
      return make_gradient_descent(work);
    case Algorithm::kAdam:
      return make_adam(work);
    default:
      return make_dogleg(work, cost);
  }
}

/// The reasons to stop that lie outside the algorithm.
std::optional<Ending> test_limits(const alidade_progress& now, bool cancelled,
                                  const SolveOptions& options) {
  if (now.cost == 0) return Ending{ALIDADE_CONVERGED, "the cost is zero"};
  if (cancelled) return Ending{ALIDADE_CANCELLED, "the progress callback asked to stop"};
  if (now.iteration >= options.max_iterations) {
    return Ending{ALIDADE_ITERATION_LIMIT, "max_iterations was reached"};
  }
  if (now.seconds >= options.max_seconds)
    return Ending{ALIDADE_TIME_LIMIT, "max_seconds was reached"};
  return std::nullopt;
}

}  // namespace

alidade_summary minimise(Graph& graph, Plan& plan, const SolveOptions& options,
                         const Initialise& initialise, const ProgressCallback& progress,
                         const Stopwatch& clock) {
  Workspace work(graph, plan, options);
  alidade_summary summary{};
  summary.plan_seconds = clock.seconds();
  summary.initialiser = "none";
  summary.initial_cost = summary.final_cost = work.start();

  const auto report = [&](const Outcome& outcome) {
    const alidade_progress now{
        sizeof now,         summary.iterations, outcome.cost ? 1 : 0, outcome.linear_iterations,
        summary.final_cost, outcome.damping,    outcome.quality,      clock.seconds()};
    graph.device().log().write(
        ALIDADE_LOG_DEBUG, "iteration {}: cost {:.9g}, damping {:.1e}, quality {:.3f}, {} linear",
        now.iteration, now.cost, now.damping, now.quality, now.linear_iterations);
    const bool cancelled = !progress(now);
    return outcome.ending ? outcome.ending : test_limits(now, cancelled, options);
  };

  std::optional<Ending> ending = report({summary.initial_cost, {}});
  const Start start = ending ? Start{} : initialise(summary.initial_cost);
  if (start.initialiser != nullptr) {
    summary.initialiser = start.initialiser;
    summary.final_cost = work.start();
    ending = report({summary.final_cost, {}});
  }
  const std::unique_ptr<Optimiser> optimiser = make_optimiser(work, summary.final_cost, start);
  int verdicts = 0;
  while (!ending) {
    Outcome outcome = optimiser->step(summary.final_cost);
    ++summary.iterations;
    summary.accepted_iterations += outcome.cost ? 1 : 0;
    summary.linear_iterations += outcome.linear_iterations;
    summary.final_cost = outcome.cost.value_or(summary.final_cost);
    if (!outcome.finite && work.find_non_finite()) {
      if (summary.accepted_iterations == 0) work.refuse_start();
      outcome.ending = {ALIDADE_STALLED,
                        "a factor's derivative is not finite at the present state"};
    }
    const bool converged = outcome.ending && outcome.ending->termination == ALIDADE_CONVERGED;
    verdicts = converged ? verdicts + 1 : 0;
    if (converged && outcome.cost && graph.bounded() && verdicts < kVerdictsWithBounds)
      outcome.ending.reset();
    ending = report(outcome);
  }

  summary.termination = ending->termination;
  summary.termination_name = name_of(ending->termination);
  summary.reason = ending->reason;
  work.describe(summary);
  summary.solve_seconds = clock.seconds() - summary.plan_seconds;
  return summary;
}

}  // namespace alidade::host
