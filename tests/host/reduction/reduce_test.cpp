#include <cmath>
#include <limits>

#include "tests/scenes/random.hpp"
#include "tests/support/heap_count.hpp"
#include "tests/support/reduction.hpp"

namespace alidade::test {
namespace {

struct Reducing {
  alidade_reduced squares(const alidade_array& array) { return dot(context, array, array); }
  double ncc(const std::vector<double>& a, const std::vector<double>& b) {
    const alidade_array second = packed(b, {std::ssize(b)});
    return reduce(context, "ncc", packed(a, {std::ssize(a)}), &second).value;
  }
  void check_refused(const alidade_reduce_job& job, std::initializer_list<std::string> words) {
    check_failure([&] { reduce(context, job); }, ALIDADE_INVALID_ARGUMENT, words);
  }

  Context context = make_context();
};

TEST_CASE_METHOD(Reducing,
                 "Reductions are right, with the same bits in any layout, batch or thread count",
                 "[reduction]") {
  Context single = make_context(1);
  for (const int seed : seeds(4)) check_random_reductions(context, single, seed);
}

TEST_CASE_METHOD(Reducing, "Long float arrays lose no digits", "[reduction][large]") {
  const std::vector tenths(std::size_t{1920} * 1080, 0.1F);
  CHECK(std::abs(squares(packed(tenths, {1080, 1920})).value - 20736.000618) < 1e-6);
  CHECK(squares(packed(std::vector(1 << 25, 1.0F), {1 << 25})).value == 33554432);
}

TEST_CASE_METHOD(Reducing, "Integer sums are exact beyond 64 bits", "[reduction]") {
  const alidade_reduced three = squares(packed(std::vector(3, 2000000000), {3}));
  CHECK(three.exact == 1);
  CHECK(three.high == 0);
  CHECK(three.low == 12000000000000000000U);

  constexpr std::int64_t kCount = 70001;
  const auto check_extremes = [&]<class T>(T a) {
    constexpr T kMost = std::numeric_limits<T>::max();
    const std::vector first(kCount, a), second(kCount, kMost);
    const Int128 found =
        integer_of(dot(context, packed(first, {kCount}), packed(second, {kCount})));
    CHECK((found == Int128{a} * kMost * kCount));
    CHECK((integer_of(squares(packed(first, {kCount}))) == Int128{a} * a * kCount));
  };
  check_extremes(std::int8_t{INT8_MIN});
  check_extremes(std::uint8_t{UINT8_MAX});
  check_extremes(std::int16_t{INT16_MIN});
  check_extremes(std::uint16_t{UINT16_MAX});
  check_extremes(std::uint16_t{0});
  check_extremes(std::int32_t{INT32_MIN});
  check_extremes(std::uint32_t{UINT32_MAX});
}

TEST_CASE_METHOD(Reducing, "An integer dot product is exact from any start to any end",
                 "[reduction]") {
  const auto check = [&]<class T>(T) {
    scenes::Random random(1);
    std::vector<T> a(400), b(400);
    for (std::vector<T>* values : {&a, &b}) {
      for (T& value : *values) value = static_cast<T>(random.bits());
    }
    int wrong = 0;
    for (int first = 0; first < 64; first += on_cuda() ? 63 : 1) {
      std::int64_t sum = 0;
      for (int count = 1; first + count <= std::ssize(a); ++count) {
        sum += std::int64_t{a[first + count - 1]} * b[count - 1];
        const alidade_array from = packed(&a[first], element_type_of<T>(), {count});
        wrong += integer_of(dot(context, from, packed(b, {count}))) != sum ? 1 : 0;
      }
    }
    CHECK(wrong == 0);
  };
  check(std::int8_t{});
  check(std::uint8_t{});
  check(std::int16_t{});
  check(std::uint16_t{});
}

TEST_CASE_METHOD(Reducing, "An array may have more than 2^32 elements", "[reduction][large]") {
  const std::vector<std::uint8_t> row(65536, 3);
  alidade_array rows = packed(row, {65537, 65536});
  rows.strides[0] = 0;
  const alidade_reduced sum = reduce(context, "sum", rows);
  CHECK(sum.count == std::int64_t{65537} * 65536);
  CHECK(sum.low == std::uint64_t{3} * 65537 * 65536);
}

TEST_CASE_METHOD(Reducing, "A region's padding and masked elements do not count", "[reduction]") {
  std::vector<float> image(std::size_t{4} * 5 * 3, NAN);
  alidade_array region = packed(&image[(5 + 1) * 3L], ALIDADE_FLOAT32, {2, 2, 3});
  region.strides[0] = 5L * 3 * sizeof(float);
  for (int i = 0; i < 12; ++i) image[18 + i / 6 * 15 + i % 6] = static_cast<float>(i + 1);
  CHECK(squares(region).value == 12 * 13 * 25 / 6.0);

  const std::vector<std::uint8_t> columns{0, 1};
  const alidade_array mask = packed(columns, {1, 2});
  image[18] = INFINITY;
  CHECK(reduce(context, "sum", region, nullptr, &mask).value == 4 + 5 + 6 + 10 + 11 + 12);
  CHECK(squares(region).value == INFINITY);
}

TEST_CASE_METHOD(Reducing, "Halves may be subnormal, infinite or NaN", "[reduction]") {
  const std::vector<std::uint16_t> bits{0x0001, 0x83FF, 0x7BFF, 0xFC00, 0x7E00};
  const std::vector arrays{packed(bits.data(), ALIDADE_FLOAT16, {5})};
  std::vector<alidade_reduced> each(5);
  alidade_reduce_job job = job_of("sum", arrays, {}, each);
  job.kept_axes = 1;
  reduce(context, job);
  CHECK(each[0].value == 0x1p-24);
  CHECK(each[1].value == -1023 * 0x1p-24);
  CHECK(each[2].value == 65504);
  CHECK(each[3].value == -INFINITY);
  CHECK(std::isnan(each[4].value));
}

TEST_CASE_METHOD(Reducing, "Cross-correlation keeps its digits under a large mean", "[reduction]") {
  // About their means, 1 2 3 4 and 1 3 2 4 have the product 4 and the squares 5.
  for (const double mean : {0.0, 1e9, -1e15}) {
    std::vector<double> a, b;
    for (int i = 0; i < 10000; ++i) {
      a.insert(a.end(), {mean + 1, mean + 2, mean + 3, mean + 4});
      b.insert(b.end(), {1 - mean, 3 - mean, 2 - mean, 4 - mean});
    }
    CHECK(std::abs(ncc(a, b) - 0.8) < 1e-14);
    CHECK(ncc(a, a) == 1);
  }
  CHECK(std::abs(ncc({1e100, 2e100, 4e100}, {-1e100, -2e100, -4e100}) + 1) < 1e-15);
}

TEST_CASE_METHOD(Reducing, "A constant or empty image has no cross-correlation", "[reduction]") {
  for (const int count : {0, 1, 3, 1001, 100003}) {
    std::vector<double> ramp(count);
    for (int i = 0; i < count; ++i) ramp[i] = i;
    for (const double value : {0.0, 0.1, 1e9 / 7}) {
      CAPTURE(count, value);
      CHECK(std::isnan(ncc(std::vector(count, value), ramp)));
      CHECK(std::isnan(ncc(ramp, std::vector(count, value))));
    }
  }
}

TEST_CASE_METHOD(Reducing, "Overlapping windows slide a template over an image", "[reduction]") {
  constexpr std::int64_t kSide = 20, kPatch = 5, kPlaces = kSide - kPatch + 1;
  std::vector<std::int16_t> image(kSide * kSide);
  for (int i = 0; i < std::ssize(image); ++i) image[i] = static_cast<std::int16_t>(i * i % 251);
  std::vector windows{packed(image, {kPlaces, kPlaces, kPatch, kPatch})};
  windows[0].strides[0] = windows[0].strides[2] = 2 * kSide;
  windows[0].strides[1] = 2;
  std::vector patch = windows;
  patch[0].data = &image[7 * kSide + 3];
  patch[0].strides[0] = patch[0].strides[1] = 0;

  std::vector<alidade_reduced> scores(kPlaces * kPlaces);
  alidade_reduce_job job = job_of("ncc", windows, patch, scores);
  job.kept_axes = 2;
  reduce(context, job);
  const auto best = std::ranges::max_element(scores, {}, &alidade_reduced::value);
  CHECK(best - scores.begin() == 7 * kPlaces + 3);
  CHECK(best->value == 1);
}

TEST_CASE_METHOD(Reducing, "A third party's reduction is exact too", "[reduction]") {
  context.load_plugin(test_plugin("distances"));
  const auto check_widest = [&]<class T>(T most) {
    constexpr T kLeast = std::numeric_limits<T>::min();
    const alidade_array b = repeated(most, 50000);
    const Int128 range = Int128{most} - kLeast;
    CHECK((integer_of(reduce(context, "test.ssd", repeated(kLeast, 50000), &b)) ==
           range * range * 50000));
  };
  check_widest(std::int8_t{INT8_MAX});
  check_widest(std::uint32_t{UINT32_MAX});
  const std::int16_t one = 1;
  const alidade_array shorts = repeated(one, 2);
  check_failure([&] { reduce(context, "test.ssd", shorts, &shorts); }, ALIDADE_INVALID_ARGUMENT,
                {"int16", "test.ssd takes int8, uint32"});
}

TEST_CASE_METHOD(Reducing, "A warm reduction allocates nothing", "[reduction]") {
  const std::vector values(100000, 1.0F);
  for (const int pairs : {1, 70}) {
    std::vector arrays(pairs, packed(values, {100}));
    arrays[0] = packed(values, {100000});
    std::vector<alidade_reduced> results(pairs);
    const auto allocations = [&] {
      const std::int64_t before = context.info().allocations + heap_allocations();
      for (const char* name : {"ncc", "dot"})
        reduce(context, job_of(name, arrays, arrays, results));
      return context.info().allocations + heap_allocations() - before;
    };
    CHECK(allocations() > 0);
    CHECK(allocations() == 0);
    CHECK(results[0].value == 100000);
  }
}

TEST_CASE_METHOD(Reducing, "A reduction's faulty argument is named, and changes no result",
                 "[reduction]") {
  const std::vector values(6, 1.0);
  const std::vector a{packed(values, {6}), packed(values, {2, 3})};
  std::vector b = a;
  std::vector<alidade_reduced> results(2);
  const alidade_reduce_job job = job_of("dot", a, b, results);
  const auto with_b = [&](const auto& change, std::initializer_list<std::string> words) {
    change(b[1]);
    check_refused(job, words);
    b[1] = a[1];
  };
  with_b([&](auto& x) { x = packed(values, {3, 2}); },
         {"entry 1", "(2, 3)", "(3, 2)", "same shape"});
  with_b([](auto& x) { x.type = ALIDADE_INT32; }, {"float64", "int32", "same type"});
  with_b([](auto& x) { x.type = 99; }, {"b.type is 99"});
  with_b([](auto& x) { x.rank = 5; }, {"b has rank 5"});
  with_b([](auto& x) { x.shape[0] = -2; }, {"(-2, 3)"});
  with_b([](auto& x) { x.shape[0] = INT64_MAX; }, {"2^58"});
  with_b([](auto& x) { x.strides[0] = 20; }, {"(20, 8)", "multiples"});
  with_b([](auto& x) { x.data = nullptr; }, {"b.data is NULL"});
  with_b([](auto& x) { x.device = ALIDADE_CUDA; }, {"b", "device"});

  const auto with_job = [&](const auto& change, std::initializer_list<std::string> words) {
    alidade_reduce_job changed = job;
    change(changed);
    check_refused(changed, words);
  };
  const std::vector masks{packed(nullptr, ALIDADE_UINT8, {}),
                          packed(values.data(), ALIDADE_UINT8, {3})};
  const std::vector mixed{a[0], packed(values.data(), ALIDADE_INT64, {6})};
  with_job([&](auto& x) { x.masks = masks.data(); }, {"uint8 of the shape (3)", "(2, 3)"});
  with_job([&](auto& x) { x.masks = a.data(); }, {"mask is float64"});
  with_job([&](auto& x) { x.a = x.b = mixed.data(); }, {"int64", "float64 in entry 0"});
  with_job([](auto& x) { x.b = nullptr; }, {"b is NULL"});
  with_job([](auto& x) { x.reduction = "sum"; }, {"sum takes one array"});
  with_job([](auto& x) { x.kept_axes = 2; }, {"kept_axes is 2"});
  with_job([](auto& x) { x.kept_axes = 1; }, {"result_count is 2", "has 8"});
  with_job([](auto& x) { x.results = nullptr; }, {"results is NULL"});
  with_job([](auto& x) { x.result_device = ALIDADE_CUDA; }, {"results", "device"});
  check_failure([&] { reduce(context, "mean", a[0]); }, ALIDADE_NOT_FOUND, {"'mean'", "ncc"});
  CHECK(results[0].count == 0);
  reduce(context, job);
  CHECK(results[1].value == 6);
}

}  // namespace
}  // namespace alidade::test
