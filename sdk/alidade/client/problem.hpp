/// Problem files.
#pragma once

#include <alidade/client/graph.hpp>

namespace alidade {

class Problem {
 public:
  explicit Problem(const std::string& path) {
    alidade_problem* made = nullptr;
    call(alidade_problem_read, path.c_str(), &made);
    handle_.reset(made);
  }

  [[nodiscard]] alidade_problem_info info() const {
    auto info = blank<alidade_problem_info>();
    call(alidade_problem_describe, get(), &info);
    return info;
  }
  [[nodiscard]] Graph make_graph(Context& context) const {
    alidade_graph* made = nullptr;
    call(alidade_problem_make_graph, get(), context.get(), &made);
    return Graph(made);
  }
  void update(const Graph& graph) { call(alidade_problem_update, get(), graph.get()); }
  void write(const std::string& path) const { call(alidade_problem_write, get(), path.c_str()); }

  [[nodiscard]] alidade_problem* get() const { return handle_.get(); }

 private:
  Handle<alidade_problem, alidade_problem_release> handle_;
};

}  // namespace alidade
