#include <cmath>
#include <dlfcn.h>

#include <alidade/plugin/loss.h>

#include "tests/support/factor_check.hpp"

namespace alidade::test {
namespace {

struct Definition {
  const char* name;
  /// At the scale 1. At the scale a, a loss is a^2 rho(s / a^2).
  long double (*rho)(long double s);
};

constexpr Definition kLosses[] = {
    {"huber", [](long double s) { return s <= 1 ? s : 2 * std::sqrt(s) - 1; }},
    {"cauchy", [](long double s) { return std::log(1 + s); }},
    {"soft_l1", [](long double s) { return 2 * (std::sqrt(1 + s) - 1); }},
    {"tukey", [](long double s) { return (s <= 1 ? 1 - std::pow(1 - s, 3) : 1) / 3; }},
    {"geman_mcclure", [](long double s) { return s / (1 + s); }}};

constexpr double kScale = 1.5;
constexpr double kResiduals[] = {0, 1e-3, 0.8, 1.49, 1.51, 40};

/// The value and two derivatives, by differences in extended precision.
Values expected(const Definition& loss, double s) {
  constexpr long double kStep = 1e-5;
  const auto rho = [&](long double x) { return kScale * kScale * loss.rho(x / (kScale * kScale)); };
  return {static_cast<double>(rho(s)),
          static_cast<double>((rho(s + kStep) - rho(s - kStep)) / (2 * kStep)),
          static_cast<double>((rho(s + kStep) - 2 * rho(s) + rho(s - kStep)) / (kStep * kStep))};
}

TEST_CASE("Every loss gives the cost and the gradient of its definition") {
  Context context = make_context();
  for (const Definition& loss : kLosses) {
    for (const double residual : kResiduals) {
      CAPTURE(loss.name, residual);
      Graph graph = single_factor(context, "vector.prior", {{residual}}, {{"measurement", 0.0}}, 1);
      graph.set_loss(0, loss.name, {kScale});
      const Values rho = expected(loss, residual * residual);
      Model model(graph);
      CHECK(model.linearize().cost == Approx(rho[0] / 2).epsilon(1e-11));
      double gradient = 0;
      model.gradient(matrix(&gradient, 1, 1));
      CHECK(gradient == Approx(rho[1] * residual).epsilon(1e-6).margin(1e-9));
    }
  }
}

TEST_CASE("A loss's scale must be above zero") {
  Context context = make_context();
  Graph graph = single_factor(context, "vector.prior", {{1}}, {{"measurement", 0.0}}, 1);
  for (const Definition& loss : kLosses) {
    check_failure([&] { graph.set_loss(0, loss.name, {0}); }, ALIDADE_INVALID_ARGUMENT,
                  {loss.name});
  }
}

// No call on a graph shows the second derivative, so this one plays the host.
TEST_CASE("Every loss's table gives both derivatives, and leaves other losses' factors alone") {
  const std::string file =
      built("lib/alidade/plugins-" + std::to_string(ALIDADE_ABI_VERSION) + "/losses.so");
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_NODELETE);
  REQUIRE(library != nullptr);
  const alidade_plugin* plugin = reinterpret_cast<decltype(&alidade_plugin_entry)>(
      dlsym(library, "alidade_plugin_entry"))(ALIDADE_ABI_VERSION);
  dlclose(library);
  auto host = blank<alidade_host>();
  host.device = ALIDADE_CPU;
  host.parallel_for = [](const alidade_host*, std::int64_t count, std::int64_t,
                         alidade_range_fn body, void* user) { body(user, 0, count); };

  REQUIRE(plugin->component_count == std::ssize(kLosses));
  for (int k = 0; k < plugin->component_count; ++k) {
    const auto* table = reinterpret_cast<const alidade_loss*>(plugin->components[k]);
    REQUIRE(table->component.name == std::string(kLosses[k].name));
    for (const double residual : kResiduals) {
      CAPTURE(kLosses[k].name, residual);
      const double chi2[2] = {1, residual * residual};
      const std::int32_t settings[2] = {-1, 1};
      double parameters[2][ALIDADE_MAX_LOSS_PARAMETERS] = {{9}, {kScale}};
      Values results(6, 7.0);
      const alidade_loss_call call{sizeof call, 2, chi2, settings, parameters[0], results.data()};
      CHECK(table->evaluate(&host, &call) == ALIDADE_OK);
      check_near(results, joined({7, 7, 7}, expected(kLosses[k], chi2[1])), 1e-6);
    }
  }
}

}  // namespace
}  // namespace alidade::test
