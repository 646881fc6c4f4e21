#include <alidade/neighbour_index.hpp>

#include "tests/support/heap_count.hpp"
#include "tests/support/positions.hpp"

namespace alidade::test {
namespace {

using scenes::Random;

enum class Layout : std::uint8_t { kBlob, kLattice, kCopies, kStrays, kNested, kLine, kCount };

Eigen::Vector3d draw(Random& random, Layout layout) {
  if (random.below(40) == 0) return {0, random.below(2) == 0 ? NAN : INFINITY, 0};
  switch (layout) {
    case Layout::kLattice:
      return noise(random, 2).array().round();
    case Layout::kCopies:
      return noise(random, random.below(10) == 0 ? 1 : 0);
    case Layout::kStrays:
      return noise(random, random.below(20) == 0 ? 1e30 : 1);
    case Layout::kNested:
      return noise(random, std::pow(1e-4, random.below(5)));
    case Layout::kLine:
      return {5e5 + random.normal(), 5.4e6, 300};
    default:
      return noise(random, 1);
  }
}

Positions draw(Random& random, Layout layout, int count) {
  Positions points(count);
  for (Eigen::Vector3d& point : points) point = draw(random, layout);
  return points;
}

struct Found {
  Found(std::size_t queries, int k)
      : rows(queries * k, -1), counts(queries), distances(queries * k, INFINITY) {}

  std::vector<std::int32_t> rows, counts;
  std::vector<double> distances;
};

Found search(PointIndex& index, const alidade_cloud_view* queries, std::int64_t count, int k,
             double radius) {
  Found found(count, k);
  std::ranges::fill(found.rows, -7);
  const alidade_array rows = matrix(found.rows.data(), count, k);
  const alidade_array distances = matrix(found.distances.data(), count, k);
  const alidade_array counts = matrix(found.counts, 1);
  index.search(queries, k, {k > 0 ? &rows : nullptr, k > 0 ? &distances : nullptr, &counts},
               radius);
  return found;
}

template <class T>
void check_search(const Context& context, const Positions& points, const Positions* queries, int k,
                  double radius) {
  const Positions& asked = queries != nullptr ? *queries : points;
  PointIndex index(context, Points(fields_of(points, element_type_of<T>())).view);
  const Points given(fields_of(asked, element_type_of<T>()));
  const Found found =
      search(index, queries != nullptr ? &given.view : nullptr, std::ssize(asked), k, radius);
  Found expected(asked.size(), k);
  for (std::size_t query = 0; query < asked.size(); ++query) {
    const std::vector<Neighbour> nearest = nearest_of<T>(points, asked[query], k, radius);
    expected.counts[query] = static_cast<std::int32_t>(nearest.size());
    for (std::size_t j = 0; k > 0 && j < nearest.size(); ++j) {
      expected.rows[query * k + j] = nearest[j].row;
      expected.distances[query * k + j] = std::sqrt(nearest[j].squared);
    }
  }
  CHECK((found.counts == expected.counts));
  CHECK((found.rows == expected.rows));
  CHECK((found.distances == expected.distances));
}

TEST_CASE("A search finds what comparing with every point does", "[clouds][neighbours]") {
  constexpr int kSizes[]{0, 1, 2, 15, 16, 17, 32, 33, 64, 65, 129, 256, 257, 600, 1024, 1025};
  constexpr int kCounts[]{0, 1, 2, 11, 20, 32, 33, 128, 129, 300};
  constexpr double kRadii[]{INFINITY, INFINITY, 0, 0.3, 1, 3};
  const Context context = make_context();
  for (const int seed : seeds(96)) {
    Random random(seed);
    const auto layout = static_cast<Layout>(seed / 16 % static_cast<int>(Layout::kCount));
    const Positions points = draw(random, layout, kSizes[seed % 16]);
    const Positions queries = draw(random, layout, random.below(50));
    const Positions* asked = random.below(2) == 0 ? &queries : nullptr;
    const int k = kCounts[random.below(std::size(kCounts))];
    const double radius = kRadii[random.below(std::size(kRadii))];
    CAPTURE(seed, points.size(), k, radius);
    if (random.below(2) == 0) {
      check_search<float>(context, points, asked, k, radius);
    } else {
      check_search<double>(context, points, asked, k, radius);
    }
  }
}

TEST_CASE("A deep tree is searched exactly too", "[clouds][neighbours]") {
  const Context context = make_context();
  for (const Layout layout : {Layout::kBlob, Layout::kCopies, Layout::kNested}) {
    Random random(3);
    const Positions queries = draw(random, layout, 40);
    check_search<float>(context, draw(random, layout, 40000), &queries, 7, INFINITY);
  }
}

TEST_CASE("A search writes strided results, and allocates nothing when repeated",
          "[clouds][neighbours]") {
  const Context context = make_context();
  const Points points(along_x({0, 10, 4, NAN}));
  PointIndex index(context, points.view);
  std::vector<float> distances(16, -1);
  alidade_array every_other = matrix(distances.data(), 4, 2);
  every_other.strides[0] *= 2;
  index.search(&points.view, 2, {nullptr, &every_other}, 5);
  CHECK(distances == std::vector<float>{0, 4, -1, -1, 0, INFINITY, -1, -1, 0, 4, -1, -1, INFINITY,
                                        INFINITY, -1, -1});

  const std::int64_t before = context.info().allocations + heap_allocations();
  index.search(&points.view, 2, {nullptr, &every_other}, 5);
  CHECK(context.info().allocations + heap_allocations() == before);
}

TEST_CASE("A refused search names the cause", "[clouds][neighbours]") {
  const Context context = make_context();
  PointIndex index(context, Points(along_x({0, 1})).view);
  const auto refused = [&](const std::vector<TypedNumbers>& queries, std::int64_t rows, int k,
                           double radius, std::initializer_list<std::string> words) {
    const Points given(queries);
    check_failure([&] { search(index, &given.view, rows, k, radius); }, ALIDADE_INVALID_ARGUMENT,
                  words);
  };
  refused(along_x({1}, {}, ALIDADE_FLOAT64), 1, 1, 1, {"float64", "float32"});
  refused(along_x({1}), 2, 1, 1, {"rows", "2 x 1", "1 x 1"});
  refused(along_x({1}), 1, 1, NAN, {"max_distance is nan"});
  refused({{"x", ALIDADE_FLOAT32, {1}}, {"ring", ALIDADE_UINT8, {1}}}, 1, 1, 1,
          {"no field 'y'", "x, ring"});
  check_failure([&] { index.search(nullptr, -1, {}); }, ALIDADE_INVALID_ARGUMENT, {"k is -1"});
}

/// A third party's index. It counts, by comparing with every point, and takes x for the distance.
struct AlongX {
  static constexpr auto name = "test.along_x";
  struct Arrangement {
    float* x;
    std::int32_t count;
  };

  static Arrangement build(const kernel::Cpu& /*threads*/, const IndexJob& job) {
    const Arrangement kept{job.keep<float>(job.count()), job.count()};
    for (int i = 0; i < kept.count; ++i)
      kept.x[i] = clouds::positions_in<float>(job.points())[i][0];
    return kept;
  }
  static void search(const kernel::Cpu& threads, const Arrangement& kept,
                     const alidade_search& call) {
    if (call.covariances != nullptr) throw std::runtime_error("it only counts");
    threads.for_each(kept.count, [&](std::int64_t query) {
      clouds::Neighbourhood around{};
      for (int i = 0; i < kept.count; ++i) {
        if (std::abs(kept.x[i] - kept.x[query]) <= call.max_distance) around.add(0, 0, 0, 0);
      }
      around.answer(call, query);
    });
  }
};

TEST_CASE("Filters search in the index that the context names", "[clouds][neighbours]") {
  static constexpr alidade_plugin kPlugin = make_plugin<AlongX>("along_x", "1");
  Context context(Options().set("device", "cpu").set("neighbour_index", AlongX::name));
  const Points points(fields_of({{0, 0, 0}, {0.5, 100, 0}, {9, 0, 0}}));
  Cloud cloud(context);
  check_failure([&] { cloud.filter("normals", points.view); }, ALIDADE_NOT_FOUND,
                {AlongX::name, "box-tree"});
  context.register_plugin(&kPlugin);
  cloud.filter("radius-outliers", points.view, Options().set("radius", 1));
  CHECK(values_of(cloud.view(), "row") == Numbers{0, 1});
  check_failure([&] { cloud.filter("normals", points.view); }, ALIDADE_PLUGIN_ERROR,
                {"along_x", "it only counts"});
}

}  // namespace
}  // namespace alidade::test
