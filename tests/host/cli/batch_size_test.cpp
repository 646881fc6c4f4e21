#include "host/cli/batch_size.hpp"

#include <cmath>

#include <catch2/catch.hpp>

namespace alidade::cli {
namespace {

constexpr std::int64_t kRows = 2500;

/// The pairs of a batch that follows many without a match.
std::int64_t pairs_after_none(BatchSize size) {
  std::int64_t pairs = 0;
  for (int batch = 0; batch < 20; ++batch) {
    for (pairs = 0; !size.is_full(); ++pairs) size.add_pair(kRows, kRows);
    size.start_next(0);
  }
  return pairs;
}

TEST_CASE("Pairs without matches never lead to a batch whose matches could fill the memory") {
  const bool on_gpu = GENERATE(false, true);
  constexpr std::int64_t kMatchBytes = 12;
  const std::int64_t pairs = pairs_after_none({on_gpu, HUGE_VAL});
  CHECK(pairs > 1);
  CHECK(pairs * kRows * kRows * kMatchBytes < (on_gpu ? 2'000'000'000 : 300'000'000));
  CHECK(pairs_after_none({on_gpu, 2}) >= (on_gpu ? 1000 : 100));
}

}  // namespace
}  // namespace alidade::cli
