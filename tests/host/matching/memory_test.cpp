#include <cmath>
#include <sys/sysinfo.h>

#include "host/backend/host_memory.hpp"
#include "tests/support/heap_count.hpp"
#include "tests/support/matching.hpp"

namespace alidade::test {
namespace {

struct Allocations {
  std::int64_t pool, heap;
};

Allocations allocations_of(const Context& context, Matches& result, const Job& job,
                           const Options& options) {
  const std::int64_t pool = context.info().allocations;
  const std::int64_t heap = heap_allocations();
  result.find(job.job, options);
  const std::int64_t from_heap = heap_allocations() - heap;
  return {context.info().allocations - pool, from_heap};
}

TEST_CASE_METHOD(Matching, "A warm call on a reused result allocates nothing", "[matching]") {
  Random random(1);
  for (const Metric& metric : {Metric{"auto", ALIDADE_UINT8}, Metric{"cosine", ALIDADE_FLOAT32}}) {
    MatchProblem problem = random_sets(random, metric, Population::kSpread, 48, {300, 0, 120, 270});
    problem.pairs = {{0, 3}};
    const std::vector<Rules> modes{{},
                                   {.ratio = 0.8, .cross_check = true},
                                   {.k = 5},
                                   {.radius = metric.type == ALIDADE_UINT8 ? 170 : 0.7}};
    const auto check_warm = [&](const Delivery& delivery) {
      const Job job(context, problem, delivery);
      for (const Rules& rules : modes) {
        CAPTURE(metric.name, problem.pairs.size(), problem.guide, delivery.text(), rules.text());
        Options options = problem.options(rules);
        if (delivery.memory) options.set("memory", *delivery.memory);
        context.trim();
        Matches reused(context, delivery.kept == 4 && on_cuda() ? ALIDADE_CUDA : ALIDADE_CPU);
        const Allocations cold = allocations_of(context, reused, job, options);
        const Allocations warm = allocations_of(context, reused, job, options);
        CHECK(!reused.all().empty());
        CHECK(cold.pool > 0);
        CHECK(cold.heap > 0);
        CHECK(warm.pool == 0);
        CHECK(warm.heap == 0);
      }
    };
    check_warm({});
    problem.list_pairs(0);
    check_warm({.kept = 4});
    check_warm({.kept = 3, .device_bytes = 0, .memory = 100000});
    add_masks(random, problem);
    add_guide(random, problem, "epipolar");
    check_warm({.first_layout = 1});
  }
}

/// Two sets of so many rows have more pairs than the machine could hold as matches.
std::int64_t rows_beyond_memory() {
  struct sysinfo machine{};
  REQUIRE(sysinfo(&machine) == 0);
  const auto bytes = static_cast<double>((machine.totalram + machine.totalswap) * machine.mem_unit);
  return static_cast<std::int64_t>(1.05 * std::sqrt(bytes / sizeof(alidade_match)));
}

TEST_CASE_METHOD(Matching, "A result too large for memory is an error that states the count",
                 "[matching][too-large]") {
  const std::int64_t rows = rows_beyond_memory();
  const std::vector<std::uint8_t> same(rows, 7);
  const std::array few{matrix(same.data(), 3, 1), matrix(same.data(), 5, 1)};
  const std::array many{matrix(same, 1), matrix(same, 1)};
  Options options;
  options.set("radius", 0);

  result.find(match_job(few), options);
  check_failure([&] { result.find(match_job(many), options); }, ALIDADE_OUT_OF_MEMORY,
                {std::to_string(rows * rows)});
  CHECK(result.all().empty());
  result.find(match_job(few), options);
  CHECK(result.all().size() == 15);
}

TEST_CASE_METHOD(Matching, "A large result that might not have fitted is given whole",
                 "[matching][too-large]") {
  // Rows are equal where their numbers leave the same remainder. That gives 24 million matches,
  // which is more than a result takes without counting them first.
  const std::int64_t rows = rows_beyond_memory();
  const std::int64_t kinds = std::max<std::int64_t>(rows * rows / 24'000'000, 1);
  std::vector<std::int32_t> remainders(rows);
  for (int i = 0; i < rows; ++i) remainders[i] = static_cast<std::int32_t>(i % kinds);
  const alidade_array set = alidade_matrix(remainders.data(), ALIDADE_UINT8, rows, 4);
  result.find(match_job(std::array{set, set}), Options().set("radius", 0));

  const std::span found = result.all();
  std::size_t expected = 0;
  std::size_t right = 0;
  for (int query = 0; query < rows; ++query) {
    for (std::int64_t train = query % kinds; train < rows; train += kinds, ++expected) {
      if (expected < found.size() && found[expected].query == query &&
          found[expected].train == train)
        ++right;
    }
  }
  CHECK(found.size() == expected);
  CHECK(right == expected);
}

TEST_CASE("The host's room is the least that the machine and each control group leave") {
  TemporaryFolder root;
  std::filesystem::create_directories(root.path("proc/self"));
  std::filesystem::create_directories(root.path("sys/fs/cgroup/pod/job"));
  root.write("proc/meminfo", "MemTotal:    9000 kB\nMemAvailable:    8000 kB\n");
  CHECK(host::available_host_bytes(root.path()) == 8192000);
  root.write("proc/self/cgroup", "0::/pod/job\n");
  root.write("sys/fs/cgroup/pod/job/memory.max", "max\n");
  root.write("sys/fs/cgroup/pod/memory.max", "500000\n");
  root.write("sys/fs/cgroup/pod/memory.stat", "anon 100000\nfile 300000\n");
  CHECK(host::available_host_bytes(root.path()) == 400000);
  root.write("sys/fs/cgroup/memory.max", "70000\n");
  CHECK(host::available_host_bytes(root.path()) == 70000);
}

}  // namespace
}  // namespace alidade::test
