#include "host/api/graph_calls.hpp"
#include "host/graph/removal.hpp"

using namespace alidade::host;

alidade_status alidade_graph_add_variables(alidade_graph* graph, const char* type,
                                           const alidade_array* values, alidade_variable_set* set,
                                           alidade_error** error) {
  return on_graph(graph, Change::kVariables, error, [&](Graph& own) {
    const bool plain = required_text(type, "type") == ALIDADE_VECTOR;
    offer(set, own.add_variables(
                   plain ? nullptr : &graph->context->registry.find<VariableType>(type), values));
  });
}

alidade_status alidade_graph_append_variables(alidade_graph* graph, alidade_variable_set set,
                                              const alidade_array* values,
                                              const alidade_array* numbers, alidade_error** error) {
  return on_graph(graph, Change::kVariables, error, [&](Graph& own) {
    own.variable_set(set).append(Argument(own.device(), values, "values"), numbers);
  });
}

alidade_status alidade_graph_describe_variables(const alidade_graph* graph,
                                                alidade_variable_set set,
                                                alidade_variable_set_info* info,
                                                alidade_error** error) {
  return guard(error, [&] {
    const VariableSet& found =
        numbered(required(graph, "graph").graph.variables(), set, "variable set");
    fill(info, "info",
         {0, found.size(), found.tangent_size(), found.count(), found.type_name(),
          found.removed_count()});
  });
}

alidade_status alidade_graph_read_variables(alidade_graph* graph, alidade_variable_set set,
                                            const alidade_array* values, alidade_error** error) {
  return on_graph(graph, Change::kNone, error, [&](Graph& own) {
    own.variable_set(set).read(Argument(own.device(), values, "values"));
  });
}

alidade_status alidade_graph_write_variables(alidade_graph* graph, alidade_variable_set set,
                                             const alidade_array* values, alidade_error** error) {
  return on_graph(graph, Change::kState, error, [&](Graph& own) {
    own.variable_set(set).write(Argument(own.device(), values, "values"));
  });
}

alidade_status alidade_graph_set_fixed(alidade_graph* graph, alidade_variable_set set,
                                       const alidade_array* which, const alidade_array* fixed,
                                       alidade_error** error) {
  return on_graph(graph, Change::kWeights, error, [&](Graph& own) {
    VariableSet& variables = own.variable_set(set);
    const bool was_constant = variables.all_fixed();
    variables.set_fixed(variables.listed(which), Argument(own.device(), fixed, "fixed"));
    if (variables.all_fixed() != was_constant) graph->expect(Change::kFactors);
  });
}

alidade_status alidade_graph_set_bounds(alidade_graph* graph, alidade_variable_set set,
                                        const alidade_array* which, const alidade_array* lower,
                                        const alidade_array* upper, alidade_error** error) {
  return on_graph(graph, Change::kWeights, error, [&](Graph& own) {
    VariableSet& variables = own.variable_set(set);
    variables.set_bounds(variables.listed(which), lower, upper);
  });
}

alidade_status alidade_graph_remove_variables(alidade_graph* graph, alidade_variable_set set,
                                              const alidade_array* which, alidade_error** error) {
  return on_graph(graph, Change::kVariables, error, [&](Graph& own) {
    const std::vector<std::int32_t> listed = own.variable_set(set).listed(which);
    std::vector<std::vector<std::int32_t>> lists(own.variables().size());
    lists[set] = listed;
    remove_variables(own, lists, false);
  });
}

alidade_status alidade_graph_marginalise(alidade_graph* graph, const alidade_variable_list* lists,
                                         int64_t list_count, alidade_factor_set* prior,
                                         alidade_error** error) {
  return on_graph(graph, Change::kVariables, error, [&](Graph& own) {
    check_range(list_count, 0, ALIDADE_MAX_COUNT, "list_count");
    std::vector<std::vector<std::int32_t>> by_set(own.variables().size());
    for (std::int32_t i = 0; i < list_count; ++i) {
      const alidade_variable_list& list = sized_element(lists, i, "lists");
      const std::vector<std::int32_t> listed =
          own.variable_set(list.set, "a list's set").listed(list.which);
      by_set[list.set].insert(by_set[list.set].end(), listed.begin(), listed.end());
    }
    offer(prior, remove_variables(own, by_set, true));
  });
}
