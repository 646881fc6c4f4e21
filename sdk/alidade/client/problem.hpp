/// Problem files.
#pragma once

#include <alidade/client/graph.hpp>

namespace alidade {

class Problem {
 public:
  explicit Problem(const std::string& path, const Options& options = {})
      : Problem(path, nullptr, options) {}
  /// With the g2o tags of that context's plugins.
  Problem(const std::string& path, Context& context, const Options& options = {})
      : Problem(path, context.get(), options) {}

  [[nodiscard]] alidade_problem_info info() const {
    auto info = blank<alidade_problem_info>();
    call(alidade_problem_describe, get(), &info);
    return info;
  }
  /// These two are in the order of the graph's sets.
  [[nodiscard]] std::vector<alidade_problem_variables> variable_sets() const {
    return list<alidade_problem_variables>(alidade_problem_describe_variables, get());
  }
  [[nodiscard]] std::vector<alidade_problem_factors> factor_sets() const {
    return list<alidade_problem_factors>(alidade_problem_describe_factors, get());
  }

  [[nodiscard]] Graph make_graph(Context& context) {
    alidade_graph* made = nullptr;
    call(alidade_problem_make_graph, get(), context.get(), &made);
    return Graph(made);
  }
  void update(const Graph& graph) { call(alidade_problem_update, get(), graph.get()); }
  void write(const std::string& path) const { call(alidade_problem_write, get(), path.c_str()); }
  void check_output(const std::string& path) const {
    call(alidade_problem_check_output, get(), path.c_str());
  }
  void plot(const Graph& graph, const std::vector<double>& costs, const std::string& path) const {
    call(alidade_problem_plot, get(), graph.get(), costs.data(), std::ssize(costs), path.c_str());
  }

  [[nodiscard]] alidade_problem* get() const { return handle_.get(); }

 private:
  Problem(const std::string& path, alidade_context* context, const Options& options) {
    alidade_problem* made = nullptr;
    call(alidade_problem_read, path.c_str(), context, options.get(), &made);
    handle_.reset(made);
  }

  Handle<alidade_problem, alidade_problem_release> handle_;
};

}  // namespace alidade
