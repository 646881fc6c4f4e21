#include "host/api/graph_calls.hpp"
#include "host/graph/cost.hpp"
#include "host/solver/covariance.hpp"

using namespace alidade::host;

namespace {

ModelOptions model_options(const alidade_options* options) {
  return ModelOptions(CheckedOptions("model", ModelOptions::table(), values_of(options)));
}

template <class Body>
alidade_status on_model(alidade_graph* graph, alidade_error** error, const Body& body) {
  return on_graph(graph, Change::kNone, error, [&](Graph& /*own*/) {
    if (!graph->model)
      refuse("the graph has no model; call alidade_graph_linearize after each change");
    body(*graph->model);
  });
}

}  // namespace

alidade_status alidade_graph_cost(alidade_graph* graph, const alidade_options* options,
                                  double* cost, alidade_error** error) {
  return on_graph(graph, Change::kNone, error, [&](Graph& own) {
    required(cost, "cost") = cost_of(own, model_options(options).level, State(own));
  });
}

alidade_status alidade_graph_linearize(alidade_graph* graph, const alidade_options* options,
                                       alidade_model_info* info, alidade_error** error) {
  return on_graph(graph, Change::kState, error, [&](Graph& own) {
    if (info != nullptr) sized(info, "info");
    const ModelOptions checked = model_options(options);
    Plan& plan = graph->plan_for({true, checked.storage != Storage::kPlain, {}});
    const OpenModel& model = graph->model.emplace(own, plan, checked);
    if (info != nullptr) fill(info, "info", model.info());
  });
}

alidade_status alidade_graph_gradient(alidade_graph* graph, const alidade_array* gradient,
                                      const alidade_array* hessian_diagonal,
                                      alidade_error** error) {
  return on_model(graph, error,
                  [&](OpenModel& model) { model.gradient(gradient, hessian_diagonal); });
}

alidade_status alidade_graph_hessian_blocks(alidade_graph* graph,
                                            const alidade_block_request* requests,
                                            int64_t request_count, alidade_error** error) {
  return on_model(graph, error, [&](OpenModel& model) {
    model.hessian_blocks(read_requests(graph->graph, requests, request_count));
  });
}

alidade_status alidade_graph_multiply(alidade_graph* graph, const alidade_array* columns,
                                      const alidade_array* rows, alidade_error** error) {
  return on_model(graph, error, [&](OpenModel& model) { model.multiply(columns, rows); });
}

alidade_status alidade_graph_multiply_transposed(alidade_graph* graph, const alidade_array* rows,
                                                 const alidade_array* columns,
                                                 alidade_error** error) {
  return on_model(graph, error,
                  [&](OpenModel& model) { model.multiply_transposed(rows, columns); });
}

alidade_status alidade_graph_apply_step(alidade_graph* graph, const alidade_array* step,
                                        alidade_error** error) {
  return on_graph(graph, Change::kState, error, [&](Graph& own) { apply_step(own, step); });
}

alidade_status alidade_graph_back_up(alidade_graph* graph, alidade_error** error) {
  return on_graph(graph, Change::kNone, error, [&](Graph& own) {
    State copy(own);
    copy.copy_from_graph();
    graph->backup = std::move(copy);
  });
}

alidade_status alidade_graph_restore(alidade_graph* graph, alidade_error** error) {
  return on_graph(graph, Change::kState, error, [&](Graph& /*own*/) {
    if (!graph->backup)
      refuse("the graph has no backup; one lasts until variables are added or removed");
    graph->backup->copy_to_graph();
  });
}

alidade_status alidade_graph_covariance(alidade_graph* graph, const alidade_options* options,
                                        const alidade_block_request* requests,
                                        int64_t request_count, alidade_covariance_info* info,
                                        alidade_error** error) {
  return on_graph(graph, Change::kState, error, [&](Graph& own) {
    if (info != nullptr) sized(info, "info");
    const ModelOptions checked = model_options(options);
    if (checked.jacobian_precision == Precision::kFloat)
      refuse("a covariance needs double Jacobians");
    const std::vector<BlockRequest> wanted = read_requests(own, requests, request_count);
    Plan& plan = graph->plan_for({false, checked.storage != Storage::kPlain, {}});
    const alidade_covariance_info found =
        find_covariance(own, plan, checked.level, checked.storage, wanted);
    if (info != nullptr) {
      fill(info, "info", found);
    } else if (found.rank_defect > 0) {
      refuse("there is no covariance, as {} directions are not determined; fix the gauge",
             found.rank_defect);
    }
  });
}
