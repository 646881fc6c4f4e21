#include "host/pipelines/discounted_rows.hpp"

#include <numeric>

#include "host/graph/evaluator.hpp"
#include "host/pipelines/initialiser_input.hpp"

namespace alidade::host {

std::int64_t discounted_rows(Graph& graph, const Initialiser& initialiser, std::int32_t level) {
  Device& device = graph.device();
  const State state(graph);
  std::int64_t discounted = 0;
  for (FactorTable& table : graph.tables()) {
    if (!reads(initialiser, table) || table.count() == 0 || table.weights().losses.empty())
      continue;
    const FactorRange range = table.all();
    const Evaluator evaluator(graph, {.level = level});
    const auto residuals = device.allocate<double>(range.residual_count());
    const auto squares = device.allocate<double>(range.count);
    evaluator.call(range, Evaluator::values_for(range, state), nullptr, {residuals.data(), {}});
    device.run(WeighResiduals{range.weighing(level), residuals.data(), squares.data(), nullptr});
    const auto chi2 = device.download(squares.data(), range.count);
    evaluator.evaluate(range, state, residuals.data());
    const auto robust = device.download(residuals.data(), range.residual_count());
    const std::int64_t rows = table.shape().rows;
    for (std::int64_t k = 0; k < range.count; ++k) {
      const double* first = &robust[k * rows];
      if (2 * std::inner_product(first, first + rows, first, 0.0) < chi2[k]) discounted += rows;
    }
  }
  return discounted;
}

}  // namespace alidade::host
