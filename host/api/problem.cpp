#include "host/formats/problem.hpp"

#include "host/api/guard.hpp"
#include "host/api/handles.hpp"
#include "host/arguments.hpp"
#include "host/formats/output_file.hpp"
#include "host/formats/plot/plot.hpp"
#include "host/formats/read_problem.hpp"

using namespace alidade::host;

struct alidade_problem {
  std::unique_ptr<formats::Problem> content;
};

namespace {

formats::Problem& content_of(const alidade_problem* problem) {
  return *required(problem, "problem").content;
}

}  // namespace

alidade_status alidade_problem_read(const char* path, alidade_context* context,
                                    const alidade_options* options, alidade_problem** problem,
                                    alidade_error** error) {
  return guard(error, [&] {
    alidade_problem*& made = required(problem, "problem");
    const formats::ProblemOptions checked(
        CheckedOptions("problem", formats::ProblemOptions::table(), values_of(options)));
    made =
        new alidade_problem{formats::read_problem(required_text(path, "path"), context, checked)};
  });
}

void alidade_problem_release(alidade_problem* problem) { delete problem; }

alidade_status alidade_problem_describe(const alidade_problem* problem, alidade_problem_info* info,
                                        alidade_error** error) {
  return guard(error, [&] { fill(info, "info", content_of(problem).info()); });
}

alidade_status alidade_problem_describe_variables(const alidade_problem* problem,
                                                  alidade_variable_set set,
                                                  alidade_problem_variables* info,
                                                  alidade_error** error) {
  return guard(error, [&] {
    const auto& found = numbered(content_of(problem).variables, set, "variable set");
    fill(info, "info",
         {0, found.count(), found.name.c_str(), found.type.c_str(), found.ids.data()});
  });
}

alidade_status alidade_problem_describe_factors(const alidade_problem* problem,
                                                alidade_factor_set set,
                                                alidade_problem_factors* info,
                                                alidade_error** error) {
  return guard(error, [&] {
    const auto& found = numbered(content_of(problem).factors, set, "factor set");
    fill(info, "info",
         {0, found.count(), found.name.c_str(), found.type.c_str(), found.sets.data(),
          &found.variables, found.lines.empty() ? nullptr : found.lines.data()});
  });
}

alidade_status alidade_problem_make_graph(alidade_problem* problem, alidade_context* context,
                                          alidade_graph** graph, alidade_error** error) {
  return guard(error, [&] {
    alidade_graph*& made = required(graph, "graph");
    made = content_of(problem).make_graph(context);
  });
}

alidade_status alidade_problem_update(alidade_problem* problem, alidade_graph* graph,
                                      alidade_error** error) {
  return guard(error, [&] { content_of(problem).update(&required(graph, "graph")); });
}

alidade_status alidade_problem_write(const alidade_problem* problem, const char* path,
                                     alidade_error** error) {
  return guard(error, [&] { content_of(problem).write(required_name(path, "path")); });
}

alidade_status alidade_problem_check_output(const alidade_problem* problem, const char* path,
                                            alidade_error** error) {
  return guard(error, [&] {
    if (problem == nullptr) {
      formats::OutputFile::check(required_name(path, "path"));
    } else {
      problem->content->check_output(required_name(path, "path"));
    }
  });
}

alidade_status alidade_problem_plot(const alidade_problem* problem, alidade_graph* graph,
                                    const double* costs, int64_t cost_count, const char* path,
                                    alidade_error** error) {
  return guard(error, [&] {
    check_range(cost_count, 0, ALIDADE_MAX_COUNT, "cost_count");
    const std::span curve(cost_count > 0 ? &required(costs, "costs") : nullptr, cost_count);
    for (const double cost : curve) {
      if (!(cost >= 0 && cost < alidade::kUnlimited))
        refuse("costs holds {}; each must be finite and not negative", cost);
    }
    formats::plot_problem(content_of(problem), &required(graph, "graph"), curve,
                          required_name(path, "path"));
  });
}
