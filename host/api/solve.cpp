#include "host/api/graph_calls.hpp"
#include "host/pipelines/initialise.hpp"
#include "host/solver/batch.hpp"

using namespace alidade::host;

namespace {

class Solving {
 public:
  explicit Solving(alidade_graph& graph) : graph_(&graph) { graph.solving = true; }
  Solving(const Solving&) = delete;
  Solving& operator=(const Solving&) = delete;
  ~Solving() { graph_->solving = false; }

 private:
  alidade_graph* graph_;
};

}  // namespace

alidade_status alidade_solve(alidade_graph* graph, const alidade_options* options,
                             alidade_progress_fn progress, void* user, alidade_summary* summary,
                             alidade_error** error) {
  return guard(error, [&] {
    const Stopwatch clock;
    required(graph, "graph");
    if (summary != nullptr) sized(summary, "summary");
    const SolveOptions checked(CheckedOptions("solve", SolveOptions::table(), values_of(options)));
    DeviceScope scope(graph->context->device.backend());

    Plan& plan = graph->plan_for(checked.arrangement());
    const Solving solving(*graph);
    const alidade_summary result = initialise_and_minimise(
        graph->context->registry, graph->graph, plan, checked,
        [&](const alidade_progress& now) {
          return progress == nullptr || scope.outside([&] { return progress(user, &now); }) == 0;
        },
        clock);
    if (summary != nullptr) fill(summary, "summary", result);
  });
}

alidade_status alidade_solve_batch(alidade_graph* graph, const alidade_options* options,
                                   const alidade_batch* batch, alidade_error** error) {
  return on_graph(graph, Change::kState, error, [&](Graph& own) {
    const BatchOptions checked(CheckedOptions("batch", BatchOptions::table(), values_of(options)));
    const Batch given(own, sized(batch, "batch"));
    solve_batch(own, graph->plan_for(given.arrangement()), given, checked);
  });
}
