// What only a CUDA context can show: device arrays and the caller's stream.
#include <alidade/kernel/cuda_check.hpp>

#include "host/backend/cuda/handles.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using kernel::check;

/// A copy of a vector on the device, which `array` then describes.
class DeviceCopy {
 public:
  template <class T>
  DeviceCopy(const std::vector<T>& values, alidade_array host_array, cudaStream_t stream)
      : array(host_array) {
    check(cudaMalloc(&array.data, values.size() * sizeof(T)));
    memory_.reset(array.data);
    check(cudaMemcpyAsync(array.data, values.data(), values.size() * sizeof(T),
                          cudaMemcpyHostToDevice, stream));
    array.device = ALIDADE_CUDA;
  }

  alidade_array array;

 private:
  std::unique_ptr<void, host::Destroy<cudaFree>> memory_;
};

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
