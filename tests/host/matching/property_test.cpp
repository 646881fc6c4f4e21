// Seeded problems against brute force, with each set of instructions.
#include "tests/support/matching.hpp"

namespace alidade::test {
namespace {

/// Around the edges of words, tiles and strips.
const std::vector<int> kEdges{0,  1,  2,  7,   8,   9,   15,  16,  17,  31,  32,  33,
                              63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513};

int any_edge(Random& random) { return random.below(static_cast<int>(kEdges.size())); }

Population any_population(Random& random, const Metric& metric) {
  const Population end = metric.type == ALIDADE_FLOAT32 ? Population::kCount : Population::kOffset;
  return static_cast<Population>(random.below(static_cast<int>(end)));
}

/// A few sets of any size, with any list of pairs, and sometimes masks or a guide.
MatchProblem any_problem(Random& random, const Metric& metric) {
  std::vector<int> rows(2 + random.below(4));
  for (int& count : rows) count = random.below(one_of(random, {3, 40, 150, 330}));
  const Population population = any_population(random, metric);
  const int width = one_of(random, {1, 4, 13, 32, 48, 70});
  MatchProblem problem = random_sets(random, metric, population, width, rows);
  if (random.below(2) == 0) {
    problem.list_pairs(random.below(3));
  } else {
    const int sets = static_cast<int>(rows.size());
    problem.pairs.resize(1 + random.below(7));
    for (auto& pair : problem.pairs) pair = {random.below(sets), random.below(sets)};
  }
  if (random.below(3) == 0) add_masks(random, problem);
  if (random.below(3) == 0) {
    add_guide(random, problem, one_of(random, {"window", "epipolar", "homography"}));
  }
  return problem;
}

struct Properties : Matching {
  /// Calls `body(random, metric)` for each metric and seed.
  static void for_each(const std::vector<Metric>& metrics, int seed_count,
                       const std::function<void(Random&, const Metric&)>& body) {
    for (const int seed : seeds(seed_count)) {
      CAPTURE(seed);
      Random random(seed);
      for (const Metric& metric : metrics) body(random, metric);
    }
  }

  void check_any(Random& random, const Metric& metric) {
    const MatchProblem problem = any_problem(random, metric);
    const BruteForce reference(problem);
    const std::vector modes{random_rules(random, reference), random_rules(random, reference)};
    check(problem, reference, modes, Delivery::random(random, problem));
  }
};

TEST_CASE_METHOD(Properties, "Matches are right for sizes around every tile's edge", "[matching]") {
  for_each(shipped_metrics(), 1, [&](Random& random, const Metric& metric) {
    for (const Population population : {Population::kSpread, Population::kTies}) {
      const int width = metric.type == ALIDADE_UINT8 ? 32 : 16;
      MatchProblem problem = random_sets(random, metric, population, width, kEdges);
      for (int set = 0; set < std::ssize(kEdges); ++set) {
        problem.pairs.push_back({set, any_edge(random)});
        problem.pairs.push_back({any_edge(random), set});
      }
      check_each_mode(problem);
    }
  });
}

TEST_CASE_METHOD(Properties, "Matches are right for one pair of long sets", "[matching]") {
  for_each(shipped_metrics(), 1, [&](Random& random, const Metric& metric) {
    for (const auto& rows : {std::vector{1, 5000}, {3001, 33}, {260, 2049}}) {
      const Population population = one_of(random, {Population::kSpread, Population::kTies});
      MatchProblem problem = random_sets(random, metric, population, 20, rows);
      problem.list_pairs(0);
      check_each_mode(problem);
    }
  });
}

TEST_CASE_METHOD(Properties, "Matches are right at every width", "[matching]") {
  for_each(shipped_metrics(), 1, [&](Random& random, const Metric& metric) {
    for (const int width : {1,  3,  15, 16,  17,  31,  32,  33,  47,  48,  49,
                            61, 64, 65, 127, 128, 129, 255, 256, 257, 1031}) {
      MatchProblem problem = random_sets(random, metric, Population::kSpread, width, {37, 70});
      problem.pairs = {{0, 1}, {1, 0}};
      const BruteForce reference(problem);
      check(problem, reference, {{.k = 2}, {.radius = reference.quantile(0.1)}});
    }
  });
}

TEST_CASE_METHOD(Properties, "Extreme values overflow nothing, up to the widest row",
                 "[matching]") {
  for_each(shipped_metrics(), 1, [&](Random& random, const Metric& metric) {
    const auto widest =
        static_cast<int>(ALIDADE_MAX_DESCRIPTOR_BYTES / alidade_element_size(metric.type));
    for (const int width : {8, 32, 64, 128, 256, 520, widest}) {
      const int rows = width == widest ? 9 : 70;
      MatchProblem problem = random_sets(random, metric, Population::kExtremes, width, {1, rows});
      // The only train row of the last pair is as far as can be from the first query.
      problem.sets[0].values.assign(width, 255);
      std::fill_n(problem.sets[1].values.begin(), width, 0);
      problem.pairs = {{1, 1}, {0, 1}, {1, 0}};
      check(problem, {{.k = 2}, {.k = rows}});
    }
  });
}

TEST_CASE_METHOD(Properties, "Floats that fool half precision are matched exactly", "[matching]") {
  const std::vector<Metric> metrics{{"l2", ALIDADE_FLOAT32}, {"cosine", ALIDADE_FLOAT32}};
  for_each(metrics, 1, [&](Random& random, const Metric& metric) {
    for (auto population = static_cast<int>(Population::kOffset);
         population < static_cast<int>(Population::kCount); ++population) {
      CAPTURE(population);
      for (const int width : {7, 96}) {
        MatchProblem problem =
            random_sets(random, metric, static_cast<Population>(population), width, {35, 270, 2});
        problem.pairs = {{0, 1}, {0, 0}, {1, 2}};
        check_each_mode(problem);
      }
    }
  });
}

TEST_CASE_METHOD(Properties, "Masks and guides hold in every mode", "[matching]") {
  for_each(shipped_metrics(), 1, [&](Random& random, const Metric& metric) {
    for (const std::string guide : {"none", "window", "epipolar", "homography"}) {
      MatchProblem problem =
          random_sets(random, metric, Population::kSpread, 24, {257, 31, 0, 70, 1});
      problem.list_pairs(0);
      problem.overlap.reset();
      problem.pairs.push_back({3, 0});
      if (guide == "none") {
        add_masks(random, problem);
      } else {
        add_guide(random, problem, guide);
      }
      check_each_mode(problem);
    }
  });
}

TEST_CASE_METHOD(Properties, "Any mix of rules, pairs, layouts and memory gives the right matches",
                 "[matching]") {
  for_each(shipped_metrics(), 20,
           [&](Random& random, const Metric& metric) { check_any(random, metric); });
}

TEST_CASE_METHOD(Properties, "A third party's metric gets every mode", "[matching]") {
  context.load_plugin(test_plugin("distances"));
  const std::vector<Metric> metrics{{"test.l1", ALIDADE_FLOAT32},
                                    {"test.l1_rows", ALIDADE_FLOAT32},
                                    {"test.jaccard", ALIDADE_UINT16},
                                    {"test.negative_dot", ALIDADE_INT8}};
  for_each(metrics, 1, [&](Random& random, const Metric& metric) {
    MatchProblem problem = random_sets(random, metric, Population::kSpread, 37, {257, 65, 513});
    problem.list_pairs(1);
    check_each_mode(problem);
    for (int round = 0; round < 6; ++round) check_any(random, metric);
  });
}

TEST_CASE_METHOD(Properties, "Matches have the same bits on any number of threads", "[matching]") {
  for_each(shipped_metrics(), 1, [&](Random& random, const Metric& metric) {
    MatchProblem problem = random_sets(random, metric, Population::kSpread, 17, {90, 1100, 300});
    problem.list_pairs(1);
    for (const int threads : {1, 3, 16}) {
      CAPTURE(metric.name, threads);
      Matching other{make_context(threads)};
      for (const Rules& rules : {Rules{.k = 2, .cross_check = true}, Rules{.k = 7}}) {
        INFO(rules.text());
        CHECK_THAT(first_difference(other.find(problem, rules), find(problem, rules)),
                   Catch::Equals(""));
      }
    }
  });
}

}  // namespace
}  // namespace alidade::test
