#include "tests/plugins/nist.hpp"

#include <cmath>
#include <fstream>
#include <sstream>

#include "tests/scenes/data.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

using namespace nist;

constexpr std::pair<const char*, nist::Model> kProblems[] = {
    {"Bennett5", kBennett5}, {"BoxBOD", kMisra1a},    {"Chwirut1", kChwirut},
    {"Chwirut2", kChwirut},  {"DanWood", kDanWood},   {"ENSO", kEnso},
    {"Eckerle4", kEckerle4}, {"Gauss1", kGauss},      {"Gauss2", kGauss},
    {"Gauss3", kGauss},      {"Hahn1", kRational},    {"Kirby2", kRational},
    {"Lanczos1", kLanczos},  {"Lanczos2", kLanczos},  {"Lanczos3", kLanczos},
    {"MGH09", kMgh09},       {"MGH10", kMgh10},       {"MGH17", kMgh17},
    {"Misra1a", kMisra1a},   {"Misra1b", kMisra1b},   {"Misra1c", kMisra1c},
    {"Misra1d", kMisra1d},   {"Nelson", kNelson},     {"Rat42", kRat42},
    {"Rat43", kRat43},       {"Roszman1", kRoszman1}, {"Thurber", kRational}};

std::filesystem::path folder() { return scenes::data_folder() / "nist"; }

struct Regression {
  /// A file has lines "b1 = start start value deviation", and its data from line 61 on.
  Regression(const std::string& name, nist::Model its_model) : model(its_model) {
    std::ifstream file(folder() / (name + ".dat"));
    int number = 1;
    for (std::string line; std::getline(file, line); ++number) {
      std::istringstream words(line);
      std::string parameter;
      std::string equals;
      if (number > 60) {
        const std::size_t before = rows.size();
        for (double value = 0; words >> value;) rows.push_back(value);
        count += rows.size() > before ? 1 : 0;
      } else if (number > 40 && words >> parameter >> equals && equals == "=") {
        words >> starts[0].emplace_back() >> starts[1].emplace_back() >> certified.emplace_back() >>
            deviations.emplace_back();
      }
    }
    REQUIRE(!certified.empty());
    REQUIRE(count > std::ssize(certified));
  }

  [[nodiscard]] Graph solved_from(Context& context, const std::vector<double>& start) const {
    Graph graph(context);
    graph.add_variables(matrix(start, std::ssize(start)));
    graph.add_factors(
        "nist.observation", {0}, matrix(std::vector<std::int32_t>(count), 1),
        {{"model", matrix(&model, 1, 1)}, {"row", matrix(rows, std::ssize(rows) / count)}});
    graph.solve(Options().set("max_iterations", 10000).set("cost_tolerance", 1e-15));
    return graph;
  }

  std::int32_t model;
  int count = 0;
  std::vector<double> starts[2], certified, deviations, rows;
};

/// The fewest digits to which any of the values agrees.
double digits(const std::vector<double>& values, const std::vector<double>& certified) {
  double worst = 1e-16;
  for (std::size_t k = 0; k < certified.size(); ++k) {
    const double error = std::abs(values[k] / certified[k] - 1);
    worst = std::isnan(error) ? 1 : std::max(worst, error);
  }
  return -std::log10(worst);
}

TEST_CASE("NIST's problems reach four certified digits from 53 of their 54 starts") {
  if (skipped(!exists(folder()), "there is no " + folder().string())) return;
  Context context = make_context();
  context.load_plugin(test_plugin("nist"));
  std::vector<std::string> missed;
  for (const auto& [name, model] : kProblems) {
    const Regression problem(name, model);
    for (const int start : {0, 1}) {
      const Graph graph = problem.solved_from(context, problem.starts[start]);
      if (digits(graph.values(0), problem.certified) >= 4) continue;
      missed.push_back(std::string(name) + " from start " + std::to_string(start + 1));
    }
  }
  CAPTURE(missed);
  CHECK(missed.size() <= 1);
}

TEST_CASE("Covariances give NIST's certified standard deviations") {
  if (skipped(!exists(folder()), "there is no " + folder().string())) return;
  Context context = make_context();
  context.load_plugin(test_plugin("nist"));
  for (const auto& [name, model] : kProblems) {
    CAPTURE(name);
    const Regression problem(name, model);
    Graph graph = problem.solved_from(context, problem.starts[1]);
    const std::int64_t size = std::ssize(problem.certified);
    std::vector<double> covariance(size * size);
    CHECK(graph.covariance({{0, 0, std::nullopt, matrix(covariance, size * size)}}).rank_defect ==
          0);

    const double variance = 2 * graph.cost() / static_cast<double>(problem.count - size);
    std::vector<double> deviations(size);
    for (int k = 0; k < size; ++k) deviations[k] = std::sqrt(variance * covariance[k * size + k]);
    // Lanczos1's residuals are of the size of rounding, so their variance has few digits.
    CHECK(digits(deviations, problem.deviations) >= (name == std::string("Lanczos1") ? 2 : 4));
  }
}

}  // namespace
}  // namespace alidade::test
