#include <cmath>

#include <fmt/core.h>

#include "host/cli/check_kinds.hpp"

namespace alidade::cli {

void check_loss(Caller& caller, const alidade_loss& loss) {
  constexpr double kStep = 1e-6;  // as a share of chi2
  std::vector<double> parameters = caller.draw(ALIDADE_MAX_LOSS_PARAMETERS);
  for (int k = 0; loss.shape->limits != nullptr && k < loss.shape->parameter_count; ++k) {
    if (std::isfinite(loss.shape->limits[k])) parameters[k] += loss.shape->limits[k];
  }
  const auto chi2_at = [](std::int64_t i) { return i == 0 ? 0 : 0.01 * std::pow(1.15, i); };
  const auto evaluate = [&](double scale) {
    std::vector<double> chi2(kCheckedCount + 1);
    for (std::int64_t i = 0; i < kCheckedCount; ++i) chi2[i] = scale * chi2_at(i);
    // The last belongs to another loss, so its results would be in the margin.
    std::vector<std::int32_t> settings(kCheckedCount + 1);
    settings.back() = -1;
    Guarded& results =
        caller.output("the results of its own factors", std::int64_t{kCheckedCount} * 3 * 8);
    caller.call("evaluate", loss.evaluate,
                {sizeof(alidade_loss_call), kCheckedCount + 1, chi2.data(), settings.data(),
                 parameters.data(), results.data<double>()});
    return results.written<double>(0, std::int64_t{3} * kCheckedCount);
  };

  const std::vector<double> rho = evaluate(1);
  require_alike(evaluate(1), rho, 0, 3, "a result", "in a call before it was");
  if (rho[0] != 0) throw Fault(fmt::format("rho(0) is {}; it must be 0", rho[0]));
  const std::vector<double> above = evaluate(1 + kStep);
  const std::vector<double> below = evaluate(1 - kStep);
  for (std::int64_t i = 1; i < kCheckedCount; ++i) {
    if (rho[3 * i + 1] < 0) throw Fault(fmt::format("rho falls at {}", chi2_at(i)));
    for (const std::int64_t order : {1, 2}) {
      const std::int64_t k = 3 * i + order;
      const double slope = (above[k - 1] - below[k - 1]) / (2 * kStep * chi2_at(i));
      if (std::abs(rho[k] - slope) <= 1e-5 * (std::abs(slope) + std::abs(rho[k - 1]) / chi2_at(i)))
        continue;
      throw Fault(fmt::format("derivative {} at {} is {}, but differences give {}", order,
                              chi2_at(i), rho[k], slope));
    }
  }
}

}  // namespace alidade::cli
