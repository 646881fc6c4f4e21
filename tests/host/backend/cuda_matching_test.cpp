// What only a CUDA context can show of matching: device arrays, streams and tensor cores.
#include <chrono>
#include <thread>

#include "tests/host/backend/cuda_copy.hpp"
#include "tests/support/matching.hpp"

namespace alidade::test {
namespace {

struct OnDevice : Matching {
  static bool absent() { return skipped(!on_cuda(), "it needs ALIDADE_TEST_DEVICE=cuda"); }

  /// With a mask, keypoints and geometry, so that there is an array of each kind.
  MatchProblem full_problem(const Metric& metric, int width) {
    MatchProblem problem =
        random_sets(random, metric, Population::kSpread, width, {130, 0, 257, 40});
    problem.pairs = {{0, 2}, {1, 3}, {2, 3}, {3, 3}, {3, 0}};
    add_masks(random, problem);
    add_guide(random, problem, one_of(random, {"epipolar", "homography"}));
    return problem;
  }

  static Found download(const Matches& matches) {
    std::vector<alidade_match> copy(matches.all().size());
    kernel::check(cudaMemcpy(copy.data(), matches.all().data(), matches.all().size_bytes(),
                             cudaMemcpyDeviceToHost));
    return copy_of(matches, copy.data());
  }

  Random random{1};
  std::vector<DeviceCopy> copies;
  const ArrayStore::Upload upload = [this](const std::vector<std::uint8_t>& bytes) {
    return copies.emplace_back(bytes, alidade_array{}, nullptr).array.data;
  };
};

TEST_CASE_METHOD(OnDevice, "Any array of a matching job may be on the device", "[matching]") {
  if (absent()) return;
  for (const Metric& metric : shipped_metrics()) {
    for (const int width : {32, 13}) {
      const MatchProblem problem = full_problem(metric, width);
      const BruteForce reference(problem);
      check(problem, reference, {{.k = 2}}, {.upload = upload});
      for (int layout = 0; layout < static_cast<int>(Layout::kCount); layout += 2) {
        Delivery delivery = Delivery::random(random, problem);
        delivery.first_layout = layout;
        delivery.upload = upload;
        delivery.upload_period = 1 + random.below(3);
        check(problem, reference, {random_rules(random, reference)}, delivery);
      }
    }
  }
}

TEST_CASE_METHOD(OnDevice, "Matches can be left on the device", "[matching]") {
  if (absent()) return;
  Matches left(context, ALIDADE_CUDA);
  for (const Metric& metric : shipped_metrics()) {
    const MatchProblem problem = full_problem(metric, 32);
    const Job job(context, problem);
    for (const Rules& rules : each_mode(BruteForce(problem))) {
      for (const int memory : {100000, 1 << 30}) {
        CAPTURE(metric.name, rules.text(), memory);
        left.find(job.job, problem.options(rules).set("memory", memory));
        CHECK_THAT(first_difference(download(left), find(problem, rules)), Catch::Equals(""));
      }
    }
  }
  const auto attributes = [](const void* pointer) {
    cudaPointerAttributes found{};
    kernel::check(cudaPointerGetAttributes(&found, pointer));
    return found;
  };
  const alidade_matches_info info = left.info();
  CHECK(info.device == ALIDADE_CUDA);
  CHECK(attributes(info.matches).type == cudaMemoryTypeDevice);
  CHECK(attributes(info.offsets).devicePointer == info.offsets);
}

TEST_CASE_METHOD(OnDevice, "Matching waits for the work on the caller's stream", "[matching]") {
  if (absent()) return;
  MatchProblem problem =
      random_sets(random, {"hamming", ALIDADE_UINT8}, Population::kSpread, 32, {300, 200});
  problem.pairs = {{0, 1}, {1, 0}};
  const Found expected = find(problem, {.k = 2});

  cudaStream_t stream = nullptr;
  kernel::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const host::Stream owned(stream);
  call(alidade_context_set_stream, context.get(), stream);
  // The arrays hold zeros until the stream has slept, so work on any other stream would see those.
  const auto late = [&](const std::vector<std::uint8_t>& bytes) {
    const void* source = upload(bytes);
    void* target = upload(std::vector<std::uint8_t>(bytes.size()));
    kernel::check(cudaDeviceSynchronize());
    const cudaHostFn_t sleep = [](void*) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    };
    kernel::check(cudaLaunchHostFunc(stream, sleep, nullptr));
    kernel::check(cudaMemcpyAsync(target, source, bytes.size(), cudaMemcpyDeviceToDevice, stream));
    return target;
  };
  // The last array to be filled is the list of pairs, and then a set: lent, kept and streamed.
  CHECK_THAT(first_difference(find(problem, {.k = 2}, {.upload = late}), expected),
             Catch::Equals(""));
  for (const Delivery& delivery :
       {Delivery{.upload = late, .upload_period = 3},
        Delivery{.kept = 2, .upload = late, .upload_period = 3},
        Delivery{.kept = 2, .device_bytes = 0, .upload = late, .upload_period = 3}}) {
    INFO(delivery.text());
    CHECK_THAT(first_difference(find(problem, {.k = 2}, delivery), expected), Catch::Equals(""));
  }
  call(alidade_context_set_stream, context.get(), nullptr);
}

TEST_CASE_METHOD(OnDevice, "A set that is not where its array says is refused", "[matching]") {
  if (absent()) return;
  Job job(context, full_problem({"hamming", ALIDADE_UINT8}, 32), {.upload = upload});
  job.descriptors[0].device = ALIDADE_CPU;
  check_failure([&] { result.find(match_job(job.descriptors)); }, ALIDADE_INVALID_ARGUMENT,
                {"does not point to host memory"});
}

TEST_CASE_METHOD(OnDevice, "The GPU runs the instructions that are asked for", "[matching]") {
  if (absent()) return;
  int major = 0;
  kernel::check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor,
                                       context.info().device_index));
  for (const Metric& metric : shipped_metrics()) {
    CAPTURE(metric.name, metric.type);
    CHECK(forms_run(metric, "plain") == "plain");
    if (major != 8 && major != 9) continue;
    const std::string general = metric.type == ALIDADE_FLOAT32 ? "16-bit" : "8-bit";
    const std::string best = metric.name.starts_with("hamming") ? "1-bit" : general;
    CHECK(forms_run(metric, "8-bit") == general);
    CHECK(forms_run(metric, "1-bit") == best);
    CHECK(forms_run(metric, "auto") == best);
  }
}

}  // namespace
}  // namespace alidade::test
