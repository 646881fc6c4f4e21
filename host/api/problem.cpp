#include <alidade/client.hpp>

#include "host/api/guard.hpp"
#include "host/arguments.hpp"
#include "host/formats/bal.hpp"

using namespace alidade::host;

struct alidade_problem {
  BalProblem bal;
};

// A problem reaches its graph through the C API, as any caller's data would.
namespace {

constexpr alidade_variable_set kCameras = 0;
constexpr alidade_variable_set kPoints = 1;

std::vector<double> read_set(alidade_graph* graph, alidade_variable_set set, std::size_t count,
                             int size) {
  std::vector<double> values(count);
  const alidade_array array = alidade::matrix(values, size);
  alidade::call(alidade_graph_read_variables, graph, set, &array);
  return values;
}

}  // namespace

alidade_status alidade_problem_read(const char* path, alidade_problem** problem,
                                    alidade_error** error) {
  return guard(error, [&] {
    alidade_problem*& made = required(problem, "problem");
    made = new alidade_problem{read_bal(required_text(path, "path"))};
  });
}

void alidade_problem_release(alidade_problem* problem) { delete problem; }

alidade_status alidade_problem_describe(const alidade_problem* problem, alidade_problem_info* info,
                                        alidade_error** error) {
  return guard(error, [&] {
    const BalProblem& bal = required(problem, "problem").bal;
    fill(info, "info", {0, "bal", bal.camera_count() + bal.point_count(), bal.observation_count()});
  });
}

alidade_status alidade_problem_make_graph(const alidade_problem* problem, alidade_context* context,
                                          alidade_graph** graph, alidade_error** error) {
  return guard(error, [&] {
    const BalProblem& bal = required(problem, "problem").bal;
    required(graph, "graph");
    alidade::Graph made(context);
    made.add_variables(alidade::matrix(bal.cameras, BalProblem::kCameraSize));
    made.add_variables(alidade::matrix(bal.points, BalProblem::kPointSize));
    alidade_array variables = alidade::matrix(bal.indices.data(), bal.observation_count(), 2);
    variables.strides[0] = sizeof(std::int32_t);
    variables.strides[1] = variables.strides[0] * bal.observation_count();
    made.add_factors("bal.reprojection", {kCameras, kPoints}, variables,
                     {{"pixel", alidade::matrix(bal.pixels, 2)}});
    *graph = made.release();
  });
}

alidade_status alidade_problem_update(alidade_problem* problem, alidade_graph* graph,
                                      alidade_error** error) {
  return guard(error, [&] {
    BalProblem& bal = required(problem, "problem").bal;
    auto cameras = read_set(graph, kCameras, bal.cameras.size(), BalProblem::kCameraSize);
    bal.points = read_set(graph, kPoints, bal.points.size(), BalProblem::kPointSize);
    bal.cameras = std::move(cameras);
  });
}

alidade_status alidade_problem_write(const alidade_problem* problem, const char* path,
                                     alidade_error** error) {
  return guard(error,
               [&] { write_bal(required(problem, "problem").bal, required_text(path, "path")); });
}
