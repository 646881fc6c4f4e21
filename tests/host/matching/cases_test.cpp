// Small problems whose matches can be worked out by hand.
#include <cmath>

#include <fmt/core.h>

#include "tests/support/matching.hpp"

namespace alidade::test {
namespace {

Grid bytes(int width, std::vector<double> values) {
  return {ALIDADE_UINT8, static_cast<int>(values.size()) / width, width, std::move(values)};
}

Grid floats(int width, std::vector<double> values) {
  return {ALIDADE_FLOAT32, static_cast<int>(values.size()) / width, width, std::move(values)};
}

MatchProblem one_pair(const Grid& queries, const Grid& trains, const std::string& metric = "auto") {
  return {{metric, queries.type}, {queries, trains}, {{0, 1}}};
}

struct Cases : Matching {
  /// Each match as "query>train@distance".
  std::string listed(const MatchProblem& problem, const Rules& rules = {}) {
    std::string text;
    for (const alidade_match& match : find(problem, rules).matches) {
      text += fmt::format("{}{}>{}@{}", text.empty() ? "" : " ", match.query, match.train,
                          match.distance);
    }
    return text;
  }

  /// The train points that a query at (10, 20) may match.
  std::vector<int> guided(const std::string& guide, double distance,
                          const std::vector<double>& geometry, const std::vector<double>& points) {
    MatchProblem problem =
        one_pair(bytes(1, {0}), bytes(1, std::vector<double>(points.size() / 2)));
    problem.guide = guide;
    problem.guide_distance = distance;
    problem.keypoints = {floats(2, {10, 20}), floats(2, points)};
    if (!geometry.empty()) problem.geometry = floats(3, geometry);
    std::vector<int> trains;
    for (const alidade_match& match : find(problem, {.radius = 0}).matches)
      trains.push_back(match.train);
    return trains;
  }
};

TEST_CASE_METHOD(Cases, "Of equal distances the lowest train index comes first", "[matching]") {
  const MatchProblem problem = one_pair(bytes(1, {0}), bytes(1, {0b11, 0b100, 0b1, 0b10}));
  CHECK(listed(problem) == "0>1@1");
  CHECK(listed(problem, {.k = 2}) == "0>1@1 0>2@1");
  CHECK(listed(problem, {.radius = 2}) == "0>1@1 0>2@1 0>3@1 0>0@2");
}

TEST_CASE_METHOD(Cases, "Cross-check keeps only the pairs that choose each other", "[matching]") {
  const MatchProblem problem = one_pair(bytes(1, {0b110, 0b111}), bytes(1, {0b111, 0b000}));
  CHECK(listed(problem, {.cross_check = true}) == "1>0@0");
}

TEST_CASE_METHOD(Cases, "One train row gives one of two nearest, and fails a ratio test",
                 "[matching]") {
  const MatchProblem problem = one_pair(bytes(1, {0b1, 0b111}), bytes(1, {0b1}));
  CHECK(listed(problem, {.k = 2}) == "0>0@0 1>0@2");
  CHECK(listed(problem, {.k = 2, .ratio = 0.8}).empty());
  CHECK(listed(problem, {.ratio = 1}).empty());
}

TEST_CASE_METHOD(Cases, "Cross-check goes with a mask, a ratio test or two nearest", "[matching]") {
  // The distances are (1, 2, 6) from query 0, and (0, 3, 5) from query 1.
  MatchProblem problem = one_pair(bytes(1, {0b110, 0b111}), bytes(1, {0b111, 0, 0xff}));
  CHECK(listed(problem, {.k = 2, .cross_check = true}) == "0>1@2 1>0@0");
  CHECK(listed(problem, {.ratio = 0.6}) == "0>0@1 1>0@0");
  CHECK(listed(problem, {.ratio = 0.6, .cross_check = true}) == "1>0@0");
  // Train row 0 may no longer choose query 1, nor query 1 that row.
  problem.masks = {bytes(3, {1, 1, 1, 0, 1, 1})};
  CHECK(listed(problem, {.cross_check = true}) == "0>0@1");
}

TEST_CASE_METHOD(Cases, "An image without features leaves the other pairs alone", "[matching]") {
  MatchProblem problem = one_pair(bytes(1, {1, 2}), bytes(1, {2, 3}));
  problem.sets.insert(problem.sets.begin() + 1, Grid{ALIDADE_FLOAT64, 0, GENERATE(0, 5)});
  problem.list_pairs(0);
  for (const Rules& rules : {Rules{}, Rules{.k = 3, .max_distance = 1, .cross_check = true}}) {
    CHECK(listed(problem, rules) == "0>1@1 1>0@0");
    CHECK(copy_of(result).offsets == std::vector<std::int64_t>{0, 0, 2, 2});
  }
  problem.sets = {problem.sets[1], problem.sets[1]};
  problem.list_pairs(0);
  CHECK(find(problem).offsets == std::vector<std::int64_t>{0, 0});
  problem.sets.pop_back();
  CHECK(find(problem).offsets == std::vector<std::int64_t>{0});
}

TEST_CASE_METHOD(Cases, "Radius 0 on 3,000 identical rows gives 9,000,000 matches", "[matching]") {
  constexpr int kRows = 3000;
  const Grid set = bytes(32, std::vector<double>(std::size_t{kRows} * 32, 0xa5));
  result.find(Job(context, one_pair(set, set)).job, Options().set("radius", 0));
  REQUIRE(result.all().size() == 9'000'000);
  int right = 0;
  for (const alidade_match& match : result.all()) {
    if (match.query != right / kRows || match.train != right % kRows || match.distance != 0) break;
    ++right;
  }
  CHECK(right == 9'000'000);
}

TEST_CASE_METHOD(Cases, "Widths of 1, 32, 48, 61 and 64 bytes are exact from strided views",
                 "[matching]") {
  Random random(1);
  for (const int width : {1, 32, 48, 61, 64}) {
    MatchProblem problem =
        random_sets(random, {"hamming", ALIDADE_UINT8}, Population::kSpread, width, {40, 70});
    problem.list_pairs(0);
    const BruteForce reference(problem);
    for (int layout = 0; layout < static_cast<int>(Layout::kCount); ++layout) {
      check(problem, reference, {{.k = 2}}, {.kept = layout % 3, .first_layout = layout});
    }
  }
}

TEST_CASE_METHOD(Cases, "Each metric gives the distance of its definition", "[matching]") {
  const Grid zeros = bytes(2, {0, 0});
  const Grid some = bytes(2, {0b11, 0b100});
  CHECK(listed(one_pair(zeros, some)) == "0>0@3");
  CHECK(listed(one_pair(zeros, some, "hamming2")) == "0>0@2");
  CHECK(listed(one_pair(zeros, some, "l2")) == "0>0@5");
  CHECK(listed(one_pair(floats(2, {1, 1}), floats(2, {-0.5, 3}))) == "0>0@2.5");
  CHECK(listed(one_pair(floats(2, {2, 0}), floats(2, {-1, 0, 0, 7, 0, 0, 8, 0}), "cosine"),
               {.k = 4}) == "0>3@0 0>1@1 0>2@1 0>0@2");
}

TEST_CASE_METHOD(Cases, "Limits are inclusive, and the ratio test is strict", "[matching]") {
  const MatchProblem problem = one_pair(floats(1, {0}), floats(1, {0.2F, 0.1F, 7}));
  // 0.1F is above 0.1, and within it as a float.
  CHECK(listed(problem, {.radius = 0.1}) == "0>1@0.1");
  CHECK(listed(problem, {.max_distance = 0.1}) == "0>1@0.1");
  CHECK(listed(problem, {.max_distance = 0.099}).empty());
  CHECK(listed(problem, {.max_distance = 10}) == "0>1@0.1");
  CHECK(listed(problem, {.k = 2, .radius = 10}) == "0>1@0.1 0>0@0.2");
  CHECK(listed(problem, {.ratio = 0.5}).empty());
  // The second counts even where it is too far to match.
  CHECK(listed(problem, {.max_distance = 0.15, .ratio = 0.51}) == "0>1@0.1");
}

TEST_CASE_METHOD(Cases, "A distance that is no number never matches or competes", "[matching]") {
  const MatchProblem problem = one_pair(floats(1, {NAN, 1}), floats(1, {NAN, 3}));
  CHECK(listed(problem, {.k = 2}) == "1>1@2");
  CHECK(listed(problem, {.k = 3, .cross_check = true}) == "1>1@2");
  CHECK(listed(problem, {.ratio = 1}).empty());
  CHECK(listed(one_pair(floats(1, {HUGE_VAL}), floats(1, {HUGE_VAL, 3})), {.k = 2}) == "0>1@inf");
}

TEST_CASE_METHOD(Cases, "A guide's boundary is inside, and a point without a place is not",
                 "[matching]") {
  using Rows = std::vector<int>;
  CHECK(guided("window", 5, {}, {15, 25, 15.25, 20, 5, 15, 10, 14.75, NAN, 20, 10, NAN}) ==
        Rows{0, 2});
  CHECK(guided("window", 0, {}, {10, 20.25, 10, 20}) == Rows{1});
  // The line is y = 20, and its transpose's would be y = 80.
  const std::vector<double> near_line{900, 22, 0, 22.25, -7, 18, 10, 80, 10, NAN};
  CHECK(guided("epipolar", 2, {0, 0, 0, 0, 0, -4, 0, 1, 60}, near_line) == Rows{0, 2});
  // The query is the epipole, and has no line.
  CHECK(guided("epipolar", 2, {0, -1, 20, 1, 0, -10, -20, 10, 0}, near_line).empty());
  // The image is (110, 20), and then at infinity.
  const std::vector<double> near_point{113, 24, 114, 24, 105, 20, 10, 20, NAN, 20};
  CHECK(guided("homography", 5, {-2, 0, -200, 0, -2, 0, 0, 0, -2}, near_point) == Rows{0, 2});
  CHECK(guided("homography", 5, {1, 0, 0, 0, 1, 0, 1, 0, -10}, near_point).empty());
}

#ifdef __x86_64__
TEST_CASE_METHOD(Cases, "The CPU runs the instructions that are asked for", "[matching]") {
  if (skipped(on_cuda(), "it is for the CPU")) return;
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool avx512 =
      __builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("avx512vnni");
  for (const Metric& metric : shipped_metrics()) {
    CAPTURE(metric.name, metric.type);
    CHECK(forms_run(metric, "plain") == "plain");
    CHECK(forms_run(metric, "avx2") == (avx2 ? "avx2" : "plain"));
    CHECK(forms_run(metric, "auto") == forms_run(metric, "avx512"));
    if (avx512) CHECK(forms_run(metric, "avx512") == "avx512");
  }
}
#endif

}  // namespace
}  // namespace alidade::test
