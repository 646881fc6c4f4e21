#include <algorithm>

#include "tests/support/matching.hpp"

namespace alidade::test {
namespace {

struct Collections : Matching {
  MatchProblem images(const std::vector<int>& rows) {
    MatchProblem problem =
        random_sets(random, {"hamming", ALIDADE_UINT8}, Population::kSpread, 48, rows);
    problem.list_pairs(0);
    return problem;
  }

  /// Checks that the collection holds the problem's sets and keypoints.
  void check_holds(const Collection& collection, const MatchProblem& problem) {
    CHECK(collection.info().set_count == std::ssize(problem.sets));
    const Found expected = find(problem, {.k = 2});
    CHECK(!expected.matches.empty());
    result.find(match_job(collection), problem.options({.k = 2}));
    CHECK_THAT(first_difference(copy_of(result), expected), Catch::Equals(""));
  }

  Random random{1};
};

TEST_CASE_METHOD(Collections, "A collection keeps copies, which later sets replace", "[matching]") {
  for (const int device_bytes : {0, 9000, 1 << 30}) {
    CAPTURE(device_bytes);
    Collection collection(context, Options().set("device_bytes", device_bytes));
    MatchProblem held = images({1});
    held.sets.clear();
    for (int round = 0; round < 12; ++round) {
      MatchProblem more = images({1 + random.below(150), random.below(2) * 33, 60});
      add_guide(random, more, "window");
      const int first = random.below(static_cast<int>(held.sets.size()) + 1);
      CAPTURE(round, first);
      {
        Job job(context, more);
        collection.put(first, job.descriptors, job.keypoints.data());
        for (const alidade_array& set : job.descriptors) {
          std::fill_n(static_cast<char*>(set.data), set.shape[0] * set.shape[1], 0);
        }
      }
      held.sets.resize(std::max<std::size_t>(held.sets.size(), first + more.sets.size()));
      held.keypoints.resize(held.sets.size());
      std::ranges::copy(more.sets, held.sets.begin() + first);
      std::ranges::copy(more.keypoints, held.keypoints.begin() + first);
      held.guide = round % 2 == 0 ? "window" : "none";
      held.guide_distance = 30;
      held.list_pairs(0);
      check_holds(collection, held);
    }
  }
}

TEST_CASE_METHOD(Collections, "Sets without room on the device are streamed to it", "[matching]") {
  MatchProblem problem = images(std::vector(12, 150));
  problem.list_pairs(2);
  constexpr std::int64_t kSetBytes = std::int64_t{150} * 48;
  const Delivery delivery{.kept = 12, .device_bytes = 3 * kSetBytes, .memory = 100000};
  check_each_mode(problem, delivery);
  const alidade_collection_info info = Job(context, problem, delivery).collection->info();
  CHECK(info.device_bytes + info.host_bytes >= 12 * kSetBytes);
  if (on_cuda()) CHECK(info.device_bytes <= 3 * kSetBytes);
}

TEST_CASE_METHOD(Collections, "Replacing sets gives their memory back", "[matching]") {
  const Job job(context, images({500, 700}));
  const std::int64_t before = context.info().bytes_in_use;
  {
    Collection collection(context);
    collection.put(0, job.descriptors);
    const alidade_collection_info first = collection.info();
    const std::int64_t in_use = context.info().bytes_in_use;
    CHECK(in_use >= before + std::int64_t{1200} * 48);
    for (int round = 0; round < 10; ++round) collection.put(0, job.descriptors);
    CHECK(collection.info().device_bytes == first.device_bytes);
    CHECK(context.info().bytes_in_use == in_use);
  }
  CHECK(context.info().bytes_in_use == before);
}

TEST_CASE_METHOD(Collections, "A set that is replaced in a full collection stays on the device",
                 "[matching]") {
  const Job job(context, images({40}));
  Collection collection(context, Options().set("device_bytes", 40 * 48));
  for (int round = 0; round < 3; ++round) {
    collection.put(0, job.descriptors);
    CHECK(collection.info().device_bytes == 1920);
    CHECK(collection.info().host_bytes == 0);
  }
}

TEST_CASE_METHOD(Collections, "A collection of many puts leaves no blocks in the pool",
                 "[matching]") {
  const Job job(context, images({3}));
  const std::int64_t before = context.info().bytes_reserved;
  {
    Collection collection(context);
    for (int set = 0; set < 200; ++set) collection.put(set, job.descriptors);
  }
  CHECK(context.info().bytes_reserved <= before);
}

TEST_CASE_METHOD(Collections, "A refused put leaves the collection as it was", "[matching]") {
  const MatchProblem problem = images({20, 30});
  Job job(context, problem, {.kept = 2});
  MatchProblem other = images({5, 6});
  add_guide(random, other, "window");
  const auto refused = [&](int first, const std::function<void(Job&)>& spoil,
                           std::initializer_list<std::string> words) {
    Job more(context, other);
    spoil(more);
    check_failure([&] { job.collection->put(first, more.descriptors, more.keypoints.data()); },
                  ALIDADE_INVALID_ARGUMENT, words);
    check_holds(*job.collection, problem);
  };
  refused(3, [](Job&) {}, {"first is 3"});
  refused(-1, [](Job&) {}, {"first is -1"});
  refused(0, [](Job& j) { j.descriptors[1].data = nullptr; }, {"NULL"});
  refused(1, [](Job& j) { j.descriptors[1].rank = 3; }, {"rank 3"});
  refused(1, [](Job& j) { j.keypoints[1].shape[0] = 4; }, {"keypoints", "4 x 2", "6 x 2"});
}

TEST_CASE("A context, a collection and a result can be released in any order", "[matching]") {
  const std::vector<std::uint8_t> rows{1, 2, 4, 4};
  std::array order{0, 1, 2};
  do {
    auto context = std::make_unique<Context>(make_context());
    auto collection = std::make_unique<Collection>(*context);
    auto result = std::make_unique<Matches>(*context);
    collection->add(matrix(rows, 2));
    collection->add(matrix(rows, 2));
    for (const int which : order) {
      if (collection && result) result->find(match_job(*collection));
      if (result) CHECK(result->all().back().train == 1);
      if (collection) collection->put(1, std::array{matrix(rows, 2)});
      if (which == 0) context.reset();
      if (which == 1) collection.reset();
      if (which == 2) result.reset();
    }
  } while (std::ranges::next_permutation(order).found);
}

}  // namespace
}  // namespace alidade::test
