// Arrays in every layout, and arguments that do not fit.
#include <algorithm>
#include <cmath>

#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using scenes::Scene;

double starting_cost(Graph& graph) {
  return graph.solve(Options().set("max_iterations", 0)).initial_cost;
}

Graph variables_only(Context& context) {
  Graph graph(context);
  graph.add_variables(matrix(small_scene().cameras, 9));
  graph.add_variables(matrix(small_scene().points, 3));
  return graph;
}

template <class Index, class Real>
void check_array_of_structs() {
  struct Observation {
    char tag;
    Real pixel[2];
    Index variables[2];
  };
  Scene scene = small_scene();
  std::vector<Observation> observations;
  for (std::int64_t i = 0; i < scene.observation_count(); ++i) {
    const Observation seen{
        'x',
        {static_cast<Real>(scene.pixels[2 * i]), static_cast<Real>(scene.pixels[2 * i + 1])},
        {static_cast<Index>(scene.camera_of(i)), static_cast<Index>(scene.point_of(i))}};
    observations.push_back(seen);
    std::ranges::copy(seen.pixel, &scene.pixels[2 * i]);
  }
  // Last to first, for a negative stride.
  alidade_array variables = matrix(observations.back().variables, std::ssize(observations), 2);
  alidade_array pixels = matrix(observations.back().pixel, std::ssize(observations), 2);
  variables.strides[0] = pixels.strides[0] = -std::int64_t{sizeof(Observation)};

  Context context = make_context();
  Graph graph = variables_only(context);
  graph.add_factors("bal.reprojection", {0, 1}, variables, {{"pixel", pixels}});
  CHECK(starting_cost(graph) == Approx(scene.cost()).epsilon(1e-12));
}

TEST_CASE("Factors are read from arrays of structs, of any index and real type") {
  check_array_of_structs<std::int32_t, double>();
  check_array_of_structs<std::uint32_t, float>();
  check_array_of_structs<std::int64_t, float>();
  check_array_of_structs<std::uint64_t, double>();
}

TEST_CASE("Variables come back as they went in, in any layout, however many there are") {
  Context context = make_context();
  const std::int64_t count = GENERATE(0, 1, 5, 400003);
  std::vector<double> values(3 * count);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i) / 4;
  Graph graph(context);
  graph.add_variables(matrix(values, 3));

  std::vector<float> padded(4 * count, -1);
  alidade_array rows = matrix(padded.data(), count, 3);
  rows.strides[0] = 4 * sizeof(float);
  graph.read_variables(0, rows);
  std::vector<double> transposed(3 * count);
  alidade_array columns = matrix(transposed, 3);
  columns.strides[0] = sizeof(double);
  columns.strides[1] = count * columns.strides[0];
  graph.read_variables(0, columns);
  std::int64_t wrong = 0;
  for (std::int64_t i = 0; i < 3 * count; ++i) {
    if (padded[i / 3 * 4 + i % 3] != values[i] || padded[i / 3 * 4 + 3] != -1 ||
        transposed[i % 3 * count + i / 3] != values[i]) {
      ++wrong;
    }
  }
  CHECK(wrong == 0);

  for (const alidade_array& layout : {rows, columns}) {
    std::vector<double> again(values.size());
    graph.write_variables(0, matrix(again, 3));
    graph.write_variables(0, layout);
    graph.read_variables(0, matrix(again, 3));
    CHECK((again == values));
  }
}

TEST_CASE("An index out of range is named, and the graph is left as it was") {
  Context context = make_context();
  Graph graph = small_scene().make_graph(context);

  const std::int64_t index = GENERATE(as<std::int64_t>{}, -1, 1200, 4294967296);
  const std::vector<std::int64_t> variables{0, 0, 1, index, 2, 5000};
  check_failure(
      [&] {
        graph.add_factors("bal.reprojection", {0, 1}, matrix(variables, 2),
                          {{"pixel", matrix(std::vector<double>(6), 2)}});
      },
      ALIDADE_INVALID_ARGUMENT,
      {"index " + std::to_string(index), "row 1, column 1", "1200 to choose from"});
  CHECK(starting_cost(graph) == Approx(small_scene().cost()).epsilon(1e-12));
  graph = Graph(context);
  CHECK(context.info().bytes_in_use == 0);
}

TEST_CASE("A batch that does not fit its factor type is refused with the cause") {
  Context context = make_context();
  Graph graph = variables_only(context);
  const alidade_array variables = small_scene().variables();
  const alidade_array pixels = matrix(small_scene().pixels, 2);
  const auto refused =
      [&](const std::vector<alidade_variable_set>& sets, const alidade_array& indices,
          const std::vector<Graph::Constant>& constants, const std::string& words) {
        check_failure([&] { graph.add_factors("bal.reprojection", sets, indices, constants); },
                      ALIDADE_INVALID_ARGUMENT, {words});
      };
  refused({1, 0}, variables, {{"pixel", pixels}}, "takes a vector of size 9");
  refused({0, 2}, variables, {{"pixel", pixels}}, "batch.sets[1] is 2");
  refused({0}, matrix(small_scene().indices, 1), {{"pixel", pixels}}, "must be 8000 x 2");
  refused({0, 1}, pixels, {{"pixel", pixels}}, "integers of 32 or 64 bits");
  refused({0, 1}, variables, {}, "needs an array for its field 'pixel'");
  refused({0, 1}, variables, {{"uv", pixels}}, "no field 'uv'; its fields are: pixel");
  refused({0, 1}, variables, {{"pixel", pixels}, {"pixel", pixels}}, "given twice");
  refused({0, 1}, variables, {{"pixel", variables}},
          "holds int32; it must hold float64 or float32");
  refused({0, 1}, variables, {{"pixel", matrix(small_scene().pixels.data(), 5, 2)}}, "5 x 2");
  check_failure([&] { graph.add_factors("bal.nothing", {0, 1}, variables); }, ALIDADE_NOT_FOUND,
                {"'bal.nothing'", "bal.reprojection"});
  CHECK(graph.add_factors("bal.reprojection", {0, 1}, variables, {{"pixel", pixels}}) == 0);
}

TEST_CASE("An array that is not sound is refused with the cause") {
  Context context = make_context();
  Graph graph(context);
  std::vector<double> values(600);
  const auto refused = [&](const std::function<void(alidade_array&)>& spoil,
                           const std::string& words) {
    alidade_array array = matrix(values, 3);
    spoil(array);
    check_failure([&] { graph.add_variables(array); }, ALIDADE_INVALID_ARGUMENT, {words, "values"});
  };
  refused([](alidade_array& array) { array.struct_size = 0; }, "struct_size is 0");
  refused([](alidade_array& array) { array.data = nullptr; }, "data is NULL");
  refused([](alidade_array& array) { array.type = 77; }, "type is 77");
  refused([](alidade_array& array) { array.type = ALIDADE_INT64; }, "holds int64");
  refused([](alidade_array& array) { array.rank = 3; }, "rank 3");
  refused([](alidade_array& array) { array.shape[0] = -1; }, "shape -1 x 3");
  refused([](alidade_array& array) { array.shape[0] = 3000000000; }, "2000000000 rows");
  refused([](alidade_array& array) { array.shape[1] = 129; }, "from 1 to 128");
  refused([](alidade_array& array) { array.strides[0] = 25; }, "multiples");
  refused([](alidade_array& array) { array.device = ALIDADE_CUDA; }, "device");
  check_failure([&] { graph.add_variables(matrix(values, 3), "se4"); }, ALIDADE_NOT_FOUND,
                {"'se4'"});

  REQUIRE(graph.add_variables(matrix(values, 3)) == 0);
  alidade_array broadcast = matrix(values, 3);
  broadcast.strides[0] = 0;
  check_failure([&] { graph.read_variables(0, broadcast); }, ALIDADE_INVALID_ARGUMENT,
                {"stride of 0"});
  check_failure([&] { graph.read_variables(0, matrix(values, 2)); }, ALIDADE_INVALID_ARGUMENT,
                {"300 x 2", "200 x 3"});
}

TEST_CASE("Factors added after a solve count in the next") {
  Context context = make_context();
  Graph graph = small_scene().make_graph(context);
  const double minimum = graph.solve().final_cost;
  graph.add_factors("outside.reprojection", {0, 1}, small_scene().variables(),
                    {{"pixel", matrix(small_scene().pixels, 2)}});
  CHECK(graph.solve().final_cost == Approx(2 * minimum).epsilon(1e-6));
}

TEST_CASE("Factors in many batches solve as in one, and are still named by their own set") {
  Context context = make_context();
  const Scene& scene = small_scene();
  Graph whole = scene.make_graph(context);
  const double minimum = whole.solve().final_cost;

  Graph graph = variables_only(context);
  const auto add = [&](std::int64_t first, const double* pixels) {
    alidade_array variables = scene.variables();
    variables.data = const_cast<std::int32_t*>(&scene.indices[first]);
    variables.shape[0] = 8;
    return graph.add_factors("bal.reprojection", {0, 1}, variables,
                             {{"pixel", matrix(pixels, 8, 2)}});
  };
  for (std::int64_t first = scene.observation_count() - 8; first >= 0; first -= 8) {
    add(first, &scene.pixels[2 * first]);
    if (first % 1000 == 0) starting_cost(graph);  // reorders the factors so far
  }
  CHECK(graph.solve().final_cost == Approx(minimum).epsilon(1e-9));

  std::vector<double> pixels(16);
  pixels[11] = NAN;
  CHECK(add(80, pixels.data()) == 500);
  add(0, scene.pixels.data());
  check_failure([&] { graph.solve(); }, ALIDADE_NOT_FINITE, {"factor 5 of set 500"});
}

TEST_CASE("A graph outlives its context's handle") {
  Graph graph = [] {
    Context context = make_context();
    return small_scene().make_graph(context);
  }();
  CHECK(graph.solve().termination == ALIDADE_CONVERGED);
}

TEST_CASE("Memory that cannot be had is a status, after which the context works") {
  Context context = make_context();
  Graph graph(context);
  const double zero = 0;
  alidade_array vast = matrix(&zero, ALIDADE_MAX_COUNT, 128);
  vast.strides[0] = vast.strides[1] = 0;
  check_failure([&] { graph.add_variables(vast); }, ALIDADE_OUT_OF_MEMORY, {"2048000000000"});
  CHECK(small_scene().make_graph(context).solve().termination == ALIDADE_CONVERGED);
}

}  // namespace
}  // namespace alidade::test
