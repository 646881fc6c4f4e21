// Bundle adjustment of two cameras and four points, through the C API.
#include <stdio.h>

#include <alidade/alidade.h>

int main(void) {
  double cameras[2][9] = {{0, 0, 0, 0, 0, -5, 500, 0, 0}, {0, 0, 0, -1, 0, -5, 500, 0, 0}};
  double points[4][3] = {{0.1, 0, 0}, {1, 0.1, 0}, {0, 1, 0.9}, {1.1, 1, 1}};
  const int32_t seen[8][2] = {{0, 0}, {0, 1}, {0, 2}, {0, 3}, {1, 0}, {1, 1}, {1, 2}, {1, 3}};
  const double xy[8][2] = {{0, 0},    {100, 0}, {0, 125},    {125, 125},
                           {-100, 0}, {0, 0},   {-125, 125}, {0, 125}};
  const alidade_array camera_array = alidade_matrix(cameras, ALIDADE_FLOAT64, 2, 9);
  const alidade_array point_array = alidade_matrix(points, ALIDADE_FLOAT64, 4, 3);
  const alidade_array variables = alidade_matrix(seen, ALIDADE_INT32, 8, 2);
  const alidade_array pixels = alidade_matrix(xy, ALIDADE_FLOAT64, 8, 2);
  const alidade_named_array pixel = {sizeof pixel, "pixel", &pixels};
  alidade_variable_set sets[2];
  const alidade_factor_batch batch = {sizeof batch, 0, "bal.reprojection", &variables, sets,
                                      &pixel,       1};

  alidade_context* context = NULL;
  alidade_graph* graph = NULL;
  alidade_error* error = NULL;
  alidade_summary summary = {.struct_size = sizeof summary};
  const int failed =
      alidade_context_create(NULL, &context, &error) ||
      alidade_graph_create(context, &graph, &error) ||
      alidade_graph_add_variables(graph, ALIDADE_VECTOR, &camera_array, &sets[0], &error) ||
      alidade_graph_add_variables(graph, ALIDADE_VECTOR, &point_array, &sets[1], &error) ||
      alidade_graph_add_factors(graph, &batch, NULL, &error) ||
      alidade_solve(graph, NULL, NULL, NULL, &summary, &error) ||
      alidade_graph_read_variables(graph, sets[1], &point_array, &error);
  if (failed) fprintf(stderr, "%s\n", alidade_error_message(error));
  if (!failed) printf("cost %.1f -> %.6f\n", summary.initial_cost, summary.final_cost);

  alidade_error_release(error);
  alidade_graph_release(graph);
  alidade_context_release(context);
  return failed;
}
