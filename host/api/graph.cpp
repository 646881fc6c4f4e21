#include "host/api/graph_calls.hpp"

using namespace alidade::host;

void alidade_graph::expect(Change change) {
  if (change == Change::kNone) return;
  if (solving) refuse("the graph is being solved; change it once alidade_solve has returned");
  if (change >= Change::kWeights) model.reset();
  if (change >= Change::kFactors) plan.reset();
}

Plan& alidade_graph::plan_for(const Arrangement& arrangement) {
  expect(Change::kWeights);
  return plan && plan->arrangement() == arrangement ? *plan : plan.emplace(graph, arrangement);
}

alidade_status alidade_graph_create(alidade_context* context, alidade_graph** graph,
                                    alidade_error** error) {
  return guard(error, [&] {
    alidade_graph*& made = required(graph, "graph");
    made = new alidade_graph(required(context, "context").shared);
  });
}

void alidade_graph_release(alidade_graph* graph) { delete graph; }
