#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "host/linear/cholesky/sparse_cholesky.hpp"
#include "tests/scenes/patterns.hpp"
#include "tests/support/bare_device.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using host::BlockPattern;
using scenes::Random;
using Vector = std::vector<double>;

Vector normals(std::size_t count, Random& random) {
  Vector values(count);
  for (double& value : values) value = random.normal();
  return values;
}

double largest_difference(const Vector& a, const Vector& b) {
  double largest = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    largest = std::isfinite(a[k]) ? std::max(largest, std::abs(a[k] - b[k])) : INFINITY;
  }
  return largest;
}

/// A random symmetric matrix on a pattern, and a diagonal that makes it positive definite.
struct System {
  struct Entry {
    int row, column;
    std::int64_t place;
    double value;
  };

  explicit System(const BlockPattern& pattern, int threads = 0)
      : bare(threads), plan(bare.device, pattern) {
    std::vector<int> starts(pattern.sizes.size() + 1);
    std::partial_sum(pattern.sizes.begin(), pattern.sizes.end(), starts.begin() + 1);
    diagonal.assign(starts.back(), 0.5);
    auto pairs = pattern.pairs;
    for (int a = 0; a < std::ssize(pattern.sizes); ++a) pairs.push_back({a, a});
    for (const auto [a, b] : pairs) {
      const host::Place place = plan.place(a, b);
      const auto at = [&](std::int64_t r, std::int64_t c) {
        return place.offset + r * place.row_step + c * place.column_step;
      };
      for (int r = 0; r < pattern.sizes[a]; ++r) {
        for (int c = 0; c < pattern.sizes[b]; ++c) {
          const double value = random.uniform() - 0.5;
          entries.push_back({starts[a] + r, starts[b] + c, at(r, c), value});
          values.resize(std::max<std::size_t>(values.size(), at(r, c) + 1));
          diagonal[starts[a] + r] += std::abs(value);
          diagonal[starts[b] + c] += std::abs(value);
          if (a == b) mirrors.emplace_back(at(c, r), value);
        }
      }
    }
    for (const Entry& entry : entries) values[entry.place] += entry.value;
    for (const auto& [place, value] : mirrors) values[place] += value;
  }

  [[nodiscard]] Vector times(const Vector& x) const {
    Vector y(x.size());
    for (std::size_t first = 0; first < x.size(); first += diagonal.size()) {
      for (std::size_t k = 0; k < diagonal.size(); ++k) y[first + k] = diagonal[k] * x[first + k];
      for (const Entry& entry : entries) {
        y[first + entry.row] += entry.value * x[first + entry.column];
        y[first + entry.column] += entry.value * x[first + entry.row];
      }
    }
    return y;
  }

  bool factorise() {
    cholesky.clear();
    bare.device.upload(BareDevice::bytes_of(values), cholesky.values());
    const auto failed = bare.upload(std::vector{7});
    cholesky.factorise(bare.upload(diagonal).data(), failed.data());
    return bare.download(failed.data(), 1)[0] == 0;
  }

  Vector solve(const Vector& b, int count) {
    const auto vectors = bare.upload(b);
    cholesky.solve(vectors.data(), count);
    return bare.download(vectors.data(), std::ssize(b));
  }

  BareDevice bare;
  host::CholeskyPlan plan;
  host::SparseCholesky cholesky{bare.device, plan};
  Random random{5};
  std::vector<Entry> entries;
  std::vector<std::pair<std::int64_t, double>> mirrors;
  Vector values, diagonal;
};

void check_solves(const BlockPattern& pattern, int count) {
  System system(pattern);
  REQUIRE(system.factorise());
  const Vector x = normals(count * system.diagonal.size(), system.random);
  CHECK(largest_difference(system.solve(system.times(x), count), x) < 1e-11);
}

void check_inverts(const BlockPattern& pattern) {
  System system(pattern);
  REQUIRE(system.factorise());
  const std::size_t size = system.diagonal.size();
  Vector identity(size * size);
  for (std::size_t k = 0; k < size; ++k) identity[k * size + k] = 1;
  const Vector inverse = system.solve(identity, static_cast<int>(size));
  REQUIRE(largest_difference(system.times(inverse), identity) < 1e-12);
  system.cholesky.invert();
  const Vector values = system.bare.download(system.cholesky.values(), std::ssize(system.values));
  Vector found, expected;
  for (const System::Entry& entry : system.entries) {
    found.push_back(values[entry.place]);
    expected.push_back(inverse[entry.row * size + entry.column]);
  }
  CHECK(largest_difference(found, expected) < 1e-13);
}

TEST_CASE("Sparse Cholesky solves the shapes that factor graphs have", "[cholesky]") {
  using namespace scenes;
  const std::map<std::string, BlockPattern> patterns{
      {"nothing", {}},
      {"one number", band(1, 1, 0)},
      {"a diagonal", band(300, 2, 0)},
      {"a chain", band(3000, 3, 1)},
      {"a band", band(150, 9, 8)},
      {"a grid", grid(24, 6)},
      {"large blocks", band(5, 128, 2)},
      {"a shared calibration", with_hub(band(600, 6, 2), 11)},
      {"bundle adjustment", with_leaves(band(30, 9, 0), 2000, 3, 4)}};
  for (const auto& [name, pattern] : patterns) {
    CAPTURE(name);
    check_solves(pattern, 1);
    check_solves(pattern, 11);
  }
}

TEST_CASE("Sparse Cholesky solves random patterns", "[cholesky]") {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    CAPTURE(trial);
    const int count = 1 + random.below(120);
    check_solves(scenes::scattered(count, 1 + random.below(20), random.below(3 * count), random),
                 2);
  }
}

TEST_CASE("Selected inversion gives the inverse's blocks on the pattern", "[cholesky]") {
  using namespace scenes;
  Random random(2);
  check_inverts({});
  check_inverts(grid(10, 3));
  check_inverts(band(3, 50, 1));
  check_inverts(with_leaves(band(12, 6, 0), 100, 3, 3));
  for (int trial = 0; trial < 6; ++trial) check_inverts(scattered(50, 9, 30 * trial, random));
}

TEST_CASE("Sparse Cholesky reports a bad pivot, and recovers", "[cholesky]") {
  System system(scenes::grid(16, 3));
  const double bad = GENERATE(-100.0, std::nan(""), std::numeric_limits<double>::infinity());
  for (const int column : {0, 400, 767}) {
    const double good = std::exchange(system.diagonal[column], bad);
    CHECK_FALSE(system.factorise());
    system.solve(system.diagonal, 1);
    system.diagonal[column] = good;
    CHECK(system.factorise());
  }
}

TEST_CASE("Sparse Cholesky gives the same bits on any threads, and allocates once", "[cholesky]") {
  System alone(scenes::grid(40, 6), 1);
  System shared(scenes::grid(40, 6));
  REQUIRE(alone.factorise());
  const Vector expected = alone.solve(alone.diagonal, 1);
  std::int64_t allocations = 0;
  for (int run = 0; run < 5; ++run) {
    REQUIRE(shared.factorise());
    CHECK((shared.solve(shared.diagonal, 1) == expected));
    if (run == 0) allocations = shared.bare.device.usage().allocations;
  }
  CHECK(shared.bare.device.usage().allocations == allocations);
}

TEST_CASE("A plan prices a factor that no memory could hold", "[cholesky]") {
  BareDevice bare;
  Random random(3);
  const host::CholeskyPlan plan(bare.device, scenes::scattered(20000, 128, 100000, random));
  CHECK(plan.bytes() > std::int64_t{1} << 39);
  CHECK(plan.seconds() > 100);
}

TEST_CASE("A plan's bytes are about what the factorisation takes", "[cholesky]") {
  using namespace scenes;
  const BlockPattern pattern =
      GENERATE(grid(50, 6), band(20000, 3, 1), with_leaves(band(60, 9, 0), 10000, 3, 5));
  BareDevice bare;
  host::CholeskyPlan plan(bare.device, pattern);
  const host::SparseCholesky cholesky(bare.device, plan);
  CHECK(static_cast<double>(bare.device.usage().in_use) ==
        Approx(static_cast<double>(plan.bytes())).epsilon(0.3));
}

TEST_CASE("The dense solver reads the lower triangle alone", "[cholesky]") {
  const int size = GENERATE(1, 31, 64, 129, 700);
  Random random(size);
  const Vector x = normals(size, random);
  Vector matrix(x.size() * size, std::nan("")), b(size);
  for (int c = 0; c < size; ++c) {
    for (int r = c; r < size; ++r) {
      const double value = matrix[r + c * size] = r == c ? size : random.uniform();
      b[r] += value * x[c];
      if (r != c) b[c] += value * x[r];
    }
  }
  BareDevice bare;
  const auto vector = bare.upload(b);
  const auto failed = bare.upload(std::vector{7});
  const auto lower = bare.upload(matrix);
  bare.device.lend([&](const alidade_host& host) {
    bare.device.backend().solve_dense(host, lower.data(), size, vector.data(), failed.data());
  });
  CHECK(bare.download(failed.data(), 1)[0] == 0);
  CHECK(largest_difference(bare.download(vector.data(), size), x) < 1e-12);
}

TEST_CASE("A sparse product equals its definition", "[cholesky]") {
  const int size = GENERATE(0, 1, 5000);
  Random random(size);
  const Vector x = normals(size, random);
  std::vector<std::int32_t> starts{0}, columns;
  Vector values, expected(size);
  for (int row = 0; row < size; ++row) {
    for (int column = random.below(size); column < size; column += 1 + random.below(200)) {
      columns.push_back(column);
      expected[row] += values.emplace_back(random.normal()) * x[column];
    }
    starts.push_back(static_cast<std::int32_t>(columns.size()));
  }
  BareDevice bare;
  const auto y = bare.upload(Vector(size, std::nan("")));
  const std::array indices{bare.upload(starts), bare.upload(columns)};
  const std::array numbers{bare.upload(values), bare.upload(x)};
  const host::SparseMatrix matrix{size, starts.back(), indices[0].data(), indices[1].data(),
                                  numbers[0].data()};
  bare.device.lend([&](const alidade_host& host) {
    bare.device.backend().multiply_sparse(host, matrix, numbers[1].data(), y.data());
  });
  CHECK(largest_difference(bare.download(y.data(), size), expected) < 1e-12);
}

}  // namespace
}  // namespace alidade::test
