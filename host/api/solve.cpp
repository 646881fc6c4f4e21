#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"
#include "host/solver/levenberg_marquardt.hpp"

using namespace alidade::host;

namespace {

class Solving {
 public:
  explicit Solving(alidade_graph& graph) : graph_(&graph) {
    graph.require_idle();
    graph.solving = true;
  }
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
    const Solving solving(required(graph, "graph"));
    if (summary != nullptr) sized(summary, "summary");
    const SolveOptions checked(values_of(options));
    DeviceScope scope(graph->context->device.backend());

    Plan& plan = graph->plan ? *graph->plan : graph->plan.emplace(graph->graph);
    const alidade_summary result = levenberg_marquardt(
        graph->graph, plan, checked,
        [&](const alidade_progress& now) {
          return progress == nullptr || scope.outside([&] { return progress(user, &now); }) == 0;
        },
        clock);
    if (summary != nullptr) fill(summary, "summary", result);
  });
}
