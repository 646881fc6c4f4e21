#include "tests/support/distance_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace alidade::test {
namespace {

constexpr double kRounding = 0x1p-24;

struct TwoRows {
  const double *a, *b;
  int size;
  bool real, whole;

  template <class Term>
  [[nodiscard]] double sum(const Term& term) const {
    double total = 0;
    for (int i = 0; i < size; ++i) total += term(a[i], b[i]);
    return total;
  }

  /// A distance that comes from `total`, a sum of terms that are not negative.
  [[nodiscard]] Distance from_sum(double total, double value) const {
    if (!real || !std::isfinite(value)) return {value, 0};
    if (whole && total <= 1 / kRounding) return {static_cast<float>(value), 0};
    return {value, (size + 4) * kRounding * value};
  }
};

template <int kCellBits>
Distance differing_cells(const TwoRows& rows) {
  static constexpr auto kCells = [] {
    std::array<double, 256> cells{};
    for (int byte = 0; byte < 256; ++byte) {
      for (int rest = byte; rest != 0; rest >>= kCellBits) {
        if (rest % (1 << kCellBits) != 0) ++cells[byte];
      }
    }
    return cells;
  }();
  return {rows.sum(
              [](double a, double b) { return kCells[static_cast<int>(a) ^ static_cast<int>(b)]; }),
          0};
}

Distance l1(const TwoRows& rows) {
  const double total = rows.sum([](double a, double b) { return std::abs(a - b); });
  return rows.from_sum(total, total);
}

Distance l2(const TwoRows& rows) {
  const double total = rows.sum([](double a, double b) { return (a - b) * (a - b); });
  return rows.from_sum(total, std::sqrt(total));
}

Distance cosine(const TwoRows& rows) {
  const double dot = rows.sum(std::multiplies());
  const double norms = std::sqrt(rows.sum([](double a, double) { return a * a; }) *
                                 rows.sum([](double, double b) { return b * b; }));
  if (norms == 0) return {1, 0};
  return {1 - dot / norms, (2 * rows.size + 8) * kRounding};
}

Distance jaccard(const TwoRows& rows) {
  const double both = rows.sum([](double a, double b) { return std::min(a, b); });
  const double either = rows.sum([](double a, double b) { return std::max(a, b); });
  return {either == 0 ? 0 : std::floor(1000 * (either - both) / either), 0};
}

Distance negative_dot(const TwoRows& rows) {
  return {static_cast<float>(-rows.sum(std::multiplies())), 0};
}

auto definition_of(const std::string& metric) -> Distance (*)(const TwoRows&) {
  if (metric == "hamming") return differing_cells<1>;
  if (metric == "hamming2") return differing_cells<2>;
  if (metric == "l2") return l2;
  if (metric == "cosine") return cosine;
  if (metric == "test.l1" || metric == "test.l1_rows") return l1;
  if (metric == "test.jaccard") return jaccard;
  if (metric == "test.negative_dot") return negative_dot;
  throw std::invalid_argument("the reference has no metric " + metric);
}

bool is_whole(const Grid& set) {
  return std::ranges::all_of(set.values, [](double value) { return value == std::floor(value); });
}

}  // namespace

std::vector<Distance> distance_table(const std::string& metric, const Grid& queries,
                                     const Grid& trains) {
  const auto distance = definition_of(metric);
  const bool real = queries.type == ALIDADE_FLOAT32;
  const bool whole = real && is_whole(queries) && is_whole(trains);
  std::vector<Distance> table;
  table.reserve(std::size_t{1} * queries.rows * trains.rows);
  for (int q = 0; q < queries.rows; ++q) {
    for (int t = 0; t < trains.rows; ++t) {
      table.push_back(distance({queries.row(q), trains.row(t), queries.columns, real, whole}));
    }
  }
  return table;
}

}  // namespace alidade::test
