#include <alidade/plugin/matcher.h>

#include "tests/support/matching.hpp"

namespace alidade::test {
namespace {

using Words = std::initializer_list<std::string>;

/// A job with every kind of array and its result, for a test to spoil.
struct Refusals : Matching {
  Refusals() {
    Random random(1);
    problem = random_sets(random, {"auto", ALIDADE_UINT8}, Population::kSpread, 32, {11, 23, 17});
    problem.pairs = {{0, 1}, {2, 1}};
    problem.masks = {Grid{ALIDADE_UINT8, 11, 23, std::vector(253, 1.0)}, std::nullopt};
    add_guide(random, problem, "homography");
    problem.geometry = {ALIDADE_FLOAT64, 3, 3, {1, 0, 0, 0, 1, 0, 0, 0, 1}};
    problem.guide_distance = 50;
    before = find(problem);
    REQUIRE(!before.matches.empty());
  }

  void refused(const alidade_match_job& job, const Options& options, Words words,
               alidade_status status = ALIDADE_INVALID_ARGUMENT) {
    check_failure([&] { result.find(job, options); }, status, words);
    CAPTURE(*words.begin());
    CHECK_THAT(first_difference(copy_of(result), before), Catch::Equals(""));
  }
  void bad_job(const std::function<void(Job&)>& spoil, Words words) {
    Job job(context, problem);
    spoil(job);
    refused(job.job, problem.options({}), words);
  }
  /// With lent sets, and again with kept ones.
  void bad_problem(const std::function<void(MatchProblem&)>& spoil, Words words) {
    MatchProblem spoilt = problem;
    spoil(spoilt);
    for (const int kept : {0, 2}) {
      refused(Job(context, spoilt, {.kept = kept, .pair_type = ALIDADE_INT64}).job,
              spoilt.options({}), words);
    }
  }
  void bad_option(const std::string& name, const std::string& value, Words words,
                  alidade_status status = ALIDADE_INVALID_ARGUMENT) {
    refused(Job(context, problem).job, problem.options({}).set(name, value), words, status);
  }

  MatchProblem problem;
  Found before;
};

TEST_CASE_METHOD(Refusals, "Mismatched widths or types give an error that names both",
                 "[matching]") {
  const Grid wider{ALIDADE_UINT8, 17, 61, std::vector<double>(std::size_t{17} * 61)};
  bad_problem([&](MatchProblem& p) { p.sets[2] = wider; }, {"32", "61"});
  bad_problem([](MatchProblem& p) { p.sets[1].type = ALIDADE_FLOAT32; }, {"uint8", "float32"});
  bad_option("metric", "cosine", {"cosine", "uint8", "float32"});

  // A set that is in no pair does not count.
  problem.sets[2] = wider;
  problem.pairs = {{0, 1}, {1, 0}};
  CHECK(find(problem).offsets[1] == before.offsets[1]);
}

TEST_CASE_METHOD(Refusals, "A bad matching job is refused with its cause, and the result stays",
                 "[matching]") {
  bad_job([](Job& j) { j.job.struct_size = 8; }, {"struct_size is 8"});
  bad_job([](Job& j) { j.job.set_count = -1; }, {"set_count is -1"});
  bad_job([](Job& j) { j.job.descriptors = nullptr; }, {"descriptors", "NULL"});
  bad_job([](Job& j) { j.descriptors[1].data = nullptr; }, {"descriptors", "NULL"});
  bad_job([](Job& j) { j.descriptors[1].rank = 3; }, {"rank 3"});
  bad_job([](Job& j) { j.descriptors[1].shape[0] = -2; }, {"-2"});
  bad_job(
      [](Job& j) {
        for (auto& set : j.descriptors) set.shape[1] = 0;
      },
      {"0"});
  bad_job(
      [](Job& j) {
        for (auto& set : j.descriptors) set.shape[1] = 65537, set.strides[1] = 0;
      },
      {"65537", "65536"});
  bad_job([](Job& j) { j.job.pairs = nullptr, j.job.overlap = -3; }, {"overlap is -3"});
  bad_job([](Job& j) { j.pairs.type = ALIDADE_FLOAT32; }, {"pairs", "float32"});
  bad_job([](Job& j) { j.pairs.shape[1] = 1; }, {"pairs", "2 x 1"});
  bad_job([](Job& j) { j.job.mask_count = 1; }, {"mask", "1", "2"});
  bad_job([](Job& j) { j.job.masks = nullptr; }, {"masks", "NULL"});
  bad_job([](Job& j) { j.masks[0].shape[1] = 22; }, {"mask", "11 x 22", "11 x 23"});
  bad_job([](Job& j) { j.job.keypoints = nullptr; }, {"keypoints"});
  bad_job([](Job& j) { j.keypoints[2].shape[0] = 16; }, {"keypoints", "16 x 2", "17 x 2"});
  bad_job([](Job& j) { j.keypoints[2].type = ALIDADE_INT32; }, {"keypoints", "int32"});
  bad_job([](Job& j) { j.job.geometry = nullptr; }, {"geometry"});
  bad_job([](Job& j) { j.geometry.shape[0] = 2; }, {"geometry", "2 x 3"});
  bad_problem([](MatchProblem& p) { p.pairs[1][0] = 3; }, {"pair", "3"});
  bad_problem([](MatchProblem& p) { p.pairs[1][1] = -1; }, {"pair", "-1"});
  bad_problem([](MatchProblem& p) { p.masks[0]->type = ALIDADE_FLOAT32; }, {"mask", "float32"});
  bad_problem(
      [](MatchProblem& p) {
        for (Grid& set : p.sets) set.type = ALIDADE_FLOAT64;
      },
      {"float64"});

  // Its low 32 bits would be a set's number.
  const std::vector<std::int64_t> pairs{0, 1, 2, (std::int64_t{1} << 32) + 1};
  bad_job([&](Job& j) { j.pairs = matrix(pairs, 2); }, {"4294967297"});
  const Collection foreign(make_context());
  bad_job([&](Job& j) { j.job.collection = foreign.get(); }, {"collection", "context"});
  check_failure([&] { call(alidade_match_descriptors, nullptr, nullptr, result.get()); },
                ALIDADE_INVALID_ARGUMENT, {"job is NULL"});
  check_failure([&] { const Matches elsewhere(context, on_cuda() ? 7 : ALIDADE_CUDA); },
                ALIDADE_INVALID_ARGUMENT, {"device"});
}

TEST_CASE_METHOD(Refusals, "A bad matching option is refused by name, and the result stays",
                 "[matching]") {
  bad_option("k", "-1", {"option k", "-1"});
  bad_option("ratio", "1.5", {"ratio", "1.5"});
  bad_option("radius", "nan", {"radius", "nan"});
  bad_option("guide", "affine", {"affine", "homography"});
  bad_option("guide_distance", "-1", {"guide_distance", "-1"});
  bad_option("instructions", on_cuda() ? "avx2" : "1-bit", {"instructions", "plain"});
  bad_option("metric", "haming", {"haming", "hamming2"}, ALIDADE_NOT_FOUND);
  bad_option("crosscheck", "1", {"crosscheck", "cross_check"}, ALIDADE_NOT_FOUND);
}

/// A matcher's tables, for a test to spoil.
struct Tables {
  Tables() = default;
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;
  ~Tables() = default;

  static alidade_status give_up(const alidade_host* host, const alidade_match_call* /*call*/) {
    return host->fail(host, "the licence has expired");
  }
  static constexpr alidade_metric kMetric{sizeof(alidade_metric),
                                          ALIDADE_UINT8,
                                          ALIDADE_SCORE_INTEGER,
                                          give_up,
                                          give_up,
                                          give_up,
                                          nullptr};

  std::array<alidade_metric, 2> metrics{kMetric, kMetric};
  alidade_matcher matcher{{sizeof matcher, ALIDADE_MATCHER, "own.metric"}, 3, 1, metrics.data()};
  const alidade_component* component = &matcher.component;
  alidade_plugin plugin{sizeof plugin, ALIDADE_ABI_VERSION, "own", "1", &component, 1};
};

TEST_CASE("A faulty matcher table is refused with the entry that is wrong", "[matching]") {
  Context context = make_context();
  const auto refused = [&](void (*spoil)(Tables&), const std::string& cause) {
    Tables tables;
    spoil(tables);
    check_failure([&] { context.register_plugin(&tables.plugin); }, ALIDADE_PLUGIN_ERROR,
                  {"own", cause});
  };
  refused([](Tables& t) { t.matcher.component.struct_size = 16; }, "struct_size is 16");
  refused([](Tables& t) { t.matcher.component.name = "auto"; }, "library's own");
  refused([](Tables& t) { t.matcher.metric_count = 0; }, "metric_count is 0");
  refused([](Tables& t) { t.matcher.metric_count = 2; }, "two metrics for uint8");
  refused([](Tables& t) { t.matcher.metrics = nullptr; }, "metrics is NULL");
  refused([](Tables& t) { t.metrics[0].struct_size = 8; }, "struct_size is 8");
  refused([](Tables& t) { t.metrics[0].type = 99; }, "unknown type 99");
  refused([](Tables& t) { t.metrics[0].score_kind = 3; }, "score_kind is 3");
  refused([](Tables& t) { t.metrics[0].nearest = nullptr; }, "nearest is NULL");
  refused([](Tables& t) { t.metrics[0].mark = nullptr; }, "mark is NULL");
  refused([](Tables& t) { t.metrics[0].score = nullptr; }, "score is NULL");
  CHECK(context.plugins().size() == 1);
}

TEST_CASE_METHOD(Refusals, "A matcher's failure names it, and leaves the result empty",
                 "[matching]") {
  static const Tables tables;
  context.register_plugin(&tables.plugin);
  MatchProblem failing = problem;
  failing.metric.name = "own.metric";
  check_failure([&] { find(failing); }, ALIDADE_PLUGIN_ERROR,
                {"own.metric", "the licence has expired"});
  CHECK(result.info().count == 0);
  CHECK(result.info().pair_count == 0);
  CHECK_THAT(first_difference(find(problem), before), Catch::Equals(""));
}

}  // namespace
}  // namespace alidade::test
