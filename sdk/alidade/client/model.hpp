/// A graph's linear model, for those who write their own optimiser.
#pragma once

#include <alidade/client/graph.hpp>

namespace alidade {

/// Borrows the graph.
class Model {
 public:
  explicit Model(Graph& graph) : graph_(graph.get()) {}

  alidade_model_info linearize(const Options& options = {}) {
    auto info = blank<alidade_model_info>();
    call(alidade_graph_linearize, graph_, options.get(), &info);
    return info;
  }
  void gradient(const OptionalArray& gradient, const OptionalArray& hessian_diagonal = {}) const {
    call(alidade_graph_gradient, graph_, pointer_to(gradient), pointer_to(hessian_diagonal));
  }
  void hessian_blocks(const std::vector<Blocks>& wanted) const {
    const std::vector<alidade_block_request> requests = requests_for(wanted);
    call(alidade_graph_hessian_blocks, graph_, requests.data(), std::ssize(requests));
  }
  void multiply(const alidade_array& columns, const alidade_array& rows) const {
    call(alidade_graph_multiply, graph_, &columns, &rows);
  }
  void multiply_transposed(const alidade_array& rows, const alidade_array& columns) const {
    call(alidade_graph_multiply_transposed, graph_, &rows, &columns);
  }
  void apply_step(const alidade_array& step) { call(alidade_graph_apply_step, graph_, &step); }
  void back_up() { call(alidade_graph_back_up, graph_); }
  void restore() { call(alidade_graph_restore, graph_); }

 private:
  alidade_graph* graph_;
};

}  // namespace alidade
