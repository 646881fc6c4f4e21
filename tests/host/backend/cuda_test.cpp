// What only a CUDA context can show: device arrays and the caller's stream.
#include <array>
#include <cmath>

#include "tests/host/backend/cuda_copy.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using kernel::check;

TEST_CASE("Device arrays on the caller's stream give the bits that host arrays give") {
  if (skipped(!on_cuda(), "it needs ALIDADE_TEST_DEVICE=cuda")) return;
  scenes::Scene scene = small_scene();
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const host::Stream owned(stream);
  const DeviceCopy cameras(scene.cameras, matrix(scene.cameras, 9), stream);
  const DeviceCopy points(scene.points, matrix(scene.points, 3), stream);
  const DeviceCopy variables(scene.indices, scene.variables(), stream);
  const DeviceCopy pixels(scene.pixels, matrix(scene.pixels, 2), stream);

  Context context = make_context();
  call(alidade_context_set_stream, context.get(), stream);
  Graph graph(context);
  graph.add_variables(cameras.array);
  graph.add_variables(points.array);
  graph.add_factors("bal.reprojection", {0, 1}, variables.array, {{"pixel", pixels.array}});
  graph.solve();
  graph.read_variables(1, points.array);
  std::vector<double> solved(scene.points.size());
  check(cudaMemcpy(solved.data(), points.array.data, solved.size() * sizeof(double),
                   cudaMemcpyDeviceToHost));

  call(alidade_context_set_stream, context.get(), nullptr);
  Graph from_host = scene.make_graph(context);
  from_host.solve();
  scene.take_state(from_host);
  CHECK((solved == scene.points));

  alidade_array mislabelled = points.array;
  mislabelled.device = ALIDADE_CPU;
  check_failure([&] { graph.add_variables(mislabelled); }, ALIDADE_INVALID_ARGUMENT,
                {"does not point to host memory"});
  check_failure(
      [&] {
        graph.add_factors("bal.reprojection",
                          {0, graph.add_variables(matrix(scene.points.data(), 2, 3))},
                          variables.array, {{"pixel", pixels.array}});
      },
      ALIDADE_INVALID_ARGUMENT, {"index 2", "column 1"});
}

/// Puts vectors where the arrays of a job are to be.
class Placer {
 public:
  explicit Placer(bool on_device) : on_device_(on_device) {}

  template <class T>
  alidade_array operator()(const std::vector<T>& values, std::int64_t columns) {
    const alidade_array array = matrix(values, columns);
    return on_device_ ? copies_.emplace_back(values, array, nullptr).array : array;
  }
  /// What has been written to the array that was placed for `values`.
  static std::vector<double> result(const alidade_array& array, std::vector<double> values) {
    check(cudaMemcpy(values.data(), array.data, values.size() * sizeof(double), cudaMemcpyDefault));
    return values;
  }

 private:
  bool on_device_;
  std::vector<DeviceCopy> copies_;
};

TEST_CASE("Weights, limits, steps and answers may all be device arrays") {
  if (skipped(!on_cuda(), "it needs ALIDADE_TEST_DEVICE=cuda")) return;
  using Reals = std::vector<double>;
  using Numbers = std::vector<std::int32_t>;
  Context context = make_context();
  const auto run = [&](bool on_device) {
    Placer place(on_device);
    Graph graph(context);
    graph.add_variables(place(Reals{0, 0, 0, 1, 0, 0}, 3), "se2");
    graph.append_variables(0, place(Reals{2, 0.5, 0.1}, 3));
    graph.add_factors("se2.between", {0, 0}, place(Numbers{0, 1, 1, 2, 0, 2, 2, 1, 0, 1}, 2),
                      {{"measurement", place(Reals{1, 0, 0}, 3)}});
    graph.write_constants(0, {{"measurement", place(Reals{1, 0.2, 0.1}, 3)}});
    graph.set_information(0, place(Reals{4, 1, 0, 3, 0, 9}, 6));
    graph.set_levels(0, place(Numbers{0, 0, 0, ALIDADE_OFF, 0}, 1));
    graph.remove_factors(0, place(Numbers{4}, 1));
    graph.set_fixed(0, place(Numbers{0}, 1), place(std::vector<std::uint8_t>{1}, 1));
    graph.set_bounds(0, place(Numbers{2}, 1), place(Reals{1.9, -HUGE_VAL, -HUGE_VAL}, 3),
                     std::nullopt);
    graph.solve();

    Model model(graph);
    model.apply_step(place(Reals(9, 0.01), 1));
    model.linearize();
    const Reals room(9);
    const Reals other_room(9);
    const alidade_array gradient = place(room, 1);
    const alidade_array covariance = place(other_room, 9);
    model.gradient(gradient);
    CHECK(graph.covariance({{0, 0, place(Numbers{1, 2}, 2), covariance}}).rank_defect == 0);
    return std::array{graph.values(0), Placer::result(gradient, room),
                      Placer::result(covariance, room)};
  };
  const auto from_host = run(false);
  CHECK(from_host[0][6] == Approx(1.91));
  CHECK(run(true) == from_host);
}

TEST_CASE("A plugin without CUDA kernels is refused on a CUDA context") {
  if (skipped(!on_cuda(), "it needs ALIDADE_TEST_DEVICE=cuda")) return;
  Context context = make_context();
  context.load_plugin(test_plugin("plain"));
  Graph graph(context);
  graph.add_variables(matrix(std::vector<double>(1), 1));
  check_failure([&] { graph.add_factors("plain.offset", {0}, matrix(std::vector<int>(1), 1)); },
                ALIDADE_PLUGIN_ERROR, {"plugin plain has no CUDA kernels"});
}

}  // namespace
}  // namespace alidade::test
