// What only a CUDA context can show of reductions: device arrays, results and streams.
#include <atomic>
#include <chrono>
#include <thread>

#include "tests/host/backend/cuda_copy.hpp"
#include "tests/support/reduction.hpp"

namespace alidade::test {
namespace {

using kernel::check;

TEST_CASE("Any array of a reduction may be on the device", "[reduction]") {
  if (skipped(!on_cuda(), "it needs ALIDADE_TEST_DEVICE=cuda")) return;
  Context context = make_context();
  for (const int seed : seeds(4)) {
    std::vector<DeviceCopy> copies;
    check_random_reductions(
        context, context, seed + 1000, [&](const std::vector<std::uint8_t>& bytes) {
          return copies.emplace_back(bytes, alidade_array{}, nullptr).array.data;
        });
  }
}

TEST_CASE("A result is left on the device without waiting for the stream", "[reduction][stream]") {
  if (skipped(!on_cuda(), "it needs ALIDADE_TEST_DEVICE=cuda")) return;
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const host::Stream owned(stream);
  Context context = make_context();
  call(alidade_context_set_stream, context.get(), stream);

  const std::vector<std::uint8_t> ones(100000, 1);
  const DeviceCopy values(ones, packed(ones, {100000}), stream);
  std::vector<alidade_reduced> result(1);
  const DeviceCopy left(result, {}, stream);
  const std::vector arrays{values.array};
  alidade_reduce_job job = job_of("dot", arrays, arrays, result);
  job.results = static_cast<alidade_reduced*>(left.array.data);
  job.result_device = ALIDADE_CUDA;
  reduce(context, job);

  // The stream is held until the call has returned, or for long enough to show that it has not.
  std::atomic<bool> returned = false;
  const cudaHostFn_t hold = [](void* flag) {
    for (int left_ms = 5000; left_ms > 0 && !*static_cast<std::atomic<bool>*>(flag); --left_ms) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  };
  check(cudaMemsetAsync(values.array.data, 3, ones.size(), stream));
  check(cudaLaunchHostFunc(stream, hold, &returned));
  reduce(context, job);
  CHECK(cudaStreamQuery(stream) == cudaErrorNotReady);
  returned = true;
  check(cudaMemcpyAsync(result.data(), job.results, sizeof result[0], cudaMemcpyDeviceToHost,
                        stream));
  check(cudaStreamSynchronize(stream));
  CHECK(result[0].low == 900000);
}

}  // namespace
}  // namespace alidade::test
