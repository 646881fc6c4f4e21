#include "host/api/graph_calls.hpp"
#include "host/graph/cost.hpp"
#include "host/graph/derivative_check.hpp"
#include "host/graph/removal.hpp"

using namespace alidade::host;

alidade_status alidade_graph_add_factors(alidade_graph* graph, const alidade_factor_batch* batch,
                                         alidade_factor_set* set, alidade_error** error) {
  return on_graph(graph, Change::kFactors, error, [&](Graph& own) {
    const std::string_view type = required_text(sized(batch, "batch").type, "batch.type");
    offer(set, own.add_factors(graph->context->registry.find<FactorType>(type), *batch));
  });
}

alidade_status alidade_graph_describe_factors(const alidade_graph* graph, alidade_factor_set set,
                                              alidade_factor_set_info* info,
                                              alidade_error** error) {
  return guard(error, [&] { fill(info, "info", required(graph, "graph").graph.describe(set)); });
}

alidade_status alidade_graph_write_constants(alidade_graph* graph, alidade_factor_set set,
                                             const alidade_named_array* constants,
                                             int64_t constant_count, alidade_error** error) {
  return on_graph(graph, Change::kWeights, error, [&](Graph& own) {
    FactorTable& table = own.table_of(set);
    GivenConstants given(own.device(), *table.shape().type, constants, constant_count);
    table.write_constants(set, given);
  });
}

alidade_status alidade_graph_set_information(alidade_graph* graph, alidade_factor_set set,
                                             const alidade_array* information, int64_t* indefinite,
                                             alidade_error** error) {
  return on_graph(graph, Change::kWeights, error, [&](Graph& own) {
    FactorTable& table = own.table_of(set);
    offer(indefinite,
          table.change(set).set_information(own.device(), information, table.shape().rows));
  });
}

alidade_status alidade_graph_set_loss(alidade_graph* graph, alidade_factor_set set,
                                      const char* loss, const double* parameters,
                                      int64_t parameter_count, alidade_error** error) {
  return on_graph(graph, Change::kWeights, error, [&](Graph& own) {
    const Loss* found = loss != nullptr ? &graph->context->registry.find<Loss>(loss) : nullptr;
    own.table_of(set).change(set).set_loss(own.device(), found, parameters, parameter_count);
  });
}

alidade_status alidade_graph_set_levels(alidade_graph* graph, alidade_factor_set set,
                                        const alidade_array* levels, alidade_error** error) {
  return on_graph(graph, Change::kWeights, error, [&](Graph& own) {
    own.table_of(set).change(set).set_levels(own.device(), levels);
  });
}

alidade_status alidade_graph_read_residuals(alidade_graph* graph, alidade_factor_set set,
                                            const alidade_array* residuals,
                                            const alidade_array* chi2, alidade_error** error) {
  return on_graph(graph, Change::kNone, error,
                  [&](Graph& own) { read_residuals(own, set, residuals, chi2); });
}

alidade_status alidade_graph_remove_factors(alidade_graph* graph, alidade_factor_set set,
                                            const alidade_array* which, alidade_error** error) {
  return on_graph(graph, Change::kFactors, error,
                  [&](Graph& own) { remove_factors(own, set, which); });
}

alidade_status alidade_graph_check_derivatives(alidade_graph* graph, alidade_factor_set set,
                                               alidade_derivative_report* report,
                                               alidade_error** error) {
  return on_graph(graph, Change::kNone, error, [&](Graph& own) {
    sized(report, "report");
    fill(report, "report", check_derivatives(own, set));
  });
}
