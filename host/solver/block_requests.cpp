#include "host/solver/block_requests.hpp"

#include "host/arguments.hpp"

namespace alidade::host {

BlockRequest::BlockRequest(Graph& graph, const alidade_block_request& given)
    : row_set(given.row_set),
      column_set(given.column_set),
      height(graph.variable_set(row_set, "a request's row_set").tangent_size()),
      width(graph.variable_set(column_set, "a request's column_set").tangent_size()),
      target(graph.device(), given.blocks, "a request's blocks") {
  if (given.variables == nullptr && row_set == column_set) {
    rows = columns = graph.variables()[row_set].listed(nullptr);
  } else {
    Argument variables(graph.device(), given.variables, "a request's variables");
    if (row_set == column_set) variables.repeat(variables.matrix.rows, 2);
    variables.require_shape(variables.matrix.rows, 2);
    rows = read_numbers(graph.device(), variables, 0, graph.variables()[row_set].count());
    columns = read_numbers(graph.device(), variables, 1, graph.variables()[column_set].count());
  }
  target.require_shape(count(), entries());
  target.require_convertible(ALIDADE_FLOAT64);
}

void BlockRequest::answer(Device& device, const double* blocks) const {
  copy_out(device, matrix_of(blocks, count(), entries()), target);
}

std::vector<BlockRequest> read_requests(Graph& graph, const alidade_block_request* requests,
                                        std::int64_t count) {
  check_range(count, 0, ALIDADE_MAX_COUNT, "request_count");
  std::vector<BlockRequest> checked;
  checked.reserve(count);
  for (std::int32_t i = 0; i < count; ++i) {
    checked.emplace_back(graph, sized_element(requests, i, "requests"));
  }
  return checked;
}

}  // namespace alidade::host
