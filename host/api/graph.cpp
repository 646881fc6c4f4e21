#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"

using namespace alidade::host;

namespace {

/// Runs `body` with the graph's device current.
template <class Body>
alidade_status on_device(alidade_graph* graph, alidade_error** error, const Body& body) {
  return guard(error, [&] {
    const DeviceScope scope(required(graph, "graph").context->device.backend());
    body();
  });
}

/// Adding may move the arrays that the plan points to, even if it then fails.
template <class Add>
void add_set(alidade_graph& graph, std::int32_t* set, const Add& add) {
  graph.require_idle();
  graph.plan.reset();
  const std::int32_t added = add();
  if (set != nullptr) *set = added;
}

}  // namespace

void alidade_graph::require_idle() const {
  if (solving) refuse("the graph is being solved; change it once alidade_solve has returned");
}

alidade_status alidade_graph_create(alidade_context* context, alidade_graph** graph,
                                    alidade_error** error) {
  return guard(error, [&] {
    alidade_graph*& made = required(graph, "graph");
    made = new alidade_graph(required(context, "context").shared);
  });
}

void alidade_graph_release(alidade_graph* graph) { delete graph; }

alidade_status alidade_graph_add_variables(alidade_graph* graph, const char* type,
                                           const alidade_array* values, alidade_variable_set* set,
                                           alidade_error** error) {
  return on_device(graph, error, [&] {
    add_set(*graph, set,
            [&] { return graph->graph.add_variables(required_text(type, "type"), values); });
  });
}

alidade_status alidade_graph_add_factors(alidade_graph* graph, const alidade_factor_batch* batch,
                                         alidade_factor_set* set, alidade_error** error) {
  return on_device(graph, error, [&] {
    const FactorType& type = graph->context->registry.find<FactorType>(
        required_text(sized(batch, "batch").type, "batch.type"));
    add_set(*graph, set, [&] { return graph->graph.add_factors(type, *batch); });
  });
}

alidade_status alidade_graph_read_variables(alidade_graph* graph, alidade_variable_set set,
                                            const alidade_array* values, alidade_error** error) {
  return on_device(graph, error, [&] { graph->graph.read_variables(set, values); });
}

alidade_status alidade_graph_write_variables(alidade_graph* graph, alidade_variable_set set,
                                             const alidade_array* values, alidade_error** error) {
  return on_device(graph, error, [&] {
    graph->require_idle();
    graph->graph.write_variables(set, values);
  });
}
