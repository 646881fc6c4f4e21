#include <cmath>
#include <sys/sysinfo.h>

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

TEST_CASE_METHOD(Matching, "A result too large for memory is an error that states the count",
                 "[matching][too-large]") {
  struct sysinfo machine{};
  REQUIRE(sysinfo(&machine) == 0);
  const auto bytes = static_cast<double>((machine.totalram + machine.totalswap) * machine.mem_unit);
  const auto rows = static_cast<std::int64_t>(1.05 * std::sqrt(bytes / sizeof(alidade_match)));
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

}  // namespace
}  // namespace alidade::test
