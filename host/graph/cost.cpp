#include "host/graph/cost.hpp"

#include <algorithm>
#include <numeric>

#include "host/graph/prior_model.hpp"

namespace alidade::host {

namespace {

std::vector<FactorRange> modest_ranges(Graph& graph) {
  constexpr std::int32_t kResidualsAtOnce = 1 << 22;
  std::vector<FactorRange> ranges;
  for (FactorTable& table : graph.tables()) {
    const std::int32_t most = kResidualsAtOnce / table.shape().rows;
    for (std::int32_t first = 0; first < table.count(); first += most) {
      ranges.push_back(table.range(first, std::min(most, table.count() - first)));
    }
  }
  return ranges;
}

/// A flag for each variable that has a free coordinate; none if all have.
Buffer<std::uint8_t> flag_movers(Device& device, const VariableSet& set) {
  const std::vector<std::uint8_t>& fixed = set.fixed().host();
  std::vector<std::uint8_t> moves(fixed.size() / set.tangent_size());
  for (std::size_t k = 0; k < fixed.size(); ++k)
    moves[k / set.tangent_size()] |= fixed[k] == 0 ? 1 : 0;
  return std::ranges::count(moves, 0) > 0 ? device.upload(moves) : Buffer<std::uint8_t>();
}

}  // namespace

double SquareSum::total() const {
  device_->wait();
  return std::accumulate(sums_.data(), sums_.data() + count_, 0.0);
}

double cost_of(Graph& graph, std::int32_t level, const State& state) {
  const std::vector<FactorRange> ranges = modest_ranges(graph);
  const Evaluator evaluator(graph, {.level = level});
  SquareSum squares(graph.device(), std::ssize(ranges) + std::ssize(graph.priors()));
  for (const FactorRange& range : ranges) {
    const auto residuals = graph.device().allocate<double>(range.residual_count());
    evaluator.evaluate(range, state, residuals.data());
    squares.add(residuals.data(), range.residual_count());
  }
  for (const Prior& prior : graph.priors()) {
    squares.add(evaluate_prior(graph, prior, state).data(), prior.rows);
  }
  return squares.total() / 2;
}

double constant_cost_of(Graph& graph, std::int32_t level) {
  Device& device = graph.device();
  std::vector<Buffer<std::uint8_t>> movers;
  for (const VariableSet& set : graph.variables()) movers.push_back(flag_movers(device, set));
  std::vector<FactorRange> ranges = modest_ranges(graph);
  std::erase_if(ranges, [&](const FactorRange& range) {
    return std::ranges::any_of(range.shape().slots, [&](const TableSlot& slot) {
      return movers[slot.set].data() == nullptr;
    });
  });
  if (ranges.empty()) return 0;

  const Evaluator evaluator(graph, {.level = level});
  SquareSum squares(device, std::ssize(ranges));
  for (const FactorRange& range : ranges) {
    const auto moves = device.zeros<std::int32_t>(range.count);
    for (std::size_t s = 0; s < range.shape().slots.size(); ++s) {
      device.run(MarkFactors{range.count, range.indices[s],
                             movers[range.shape().slots[s].set].data(), moves.data()});
    }
    const auto residuals = device.allocate<double>(range.residual_count());
    evaluator.evaluate(range, State(graph), residuals.data());
    device.run(SumUnmarkedSquares{range.residual_count(), range.shape().rows, residuals.data(),
                                  moves.data(), squares.next()});
  }
  return squares.total() / 2;
}

void read_residuals(Graph& graph, alidade_factor_set set, const alidade_array* residuals,
                    const alidade_array* chi2) {
  Device& device = graph.device();
  FactorTable& table = graph.table_of(set);
  const Selection selection = table.select(set);
  const FactorRange& range = selection.range;
  const std::int32_t count = table.find(set)->count;
  const std::int32_t rows = table.shape().rows;

  const auto give = [&](double* values, std::int64_t columns, const alidade_array* to,
                        const char* name) {
    if (to == nullptr) return;
    const auto in_order = device.allocate<double>(count * columns);
    const StridedMatrix all = matrix_of(in_order.data(), count, columns);
    if (range.count < count) fill_with_nan(device, all);
    device.run(CopyMatrix{matrix_of(values, range.count, columns),
                          all,
                          {},
                          {range.numbering.origin, table.find(set)->first}});
    write_out(device, all, to, name);
  };
  const auto values = device.allocate<double>(range.residual_count());
  const auto squares = device.allocate<double>(range.count);
  const Evaluator evaluator(graph, {});
  evaluator.call(range, Evaluator::values_for(range, State(graph)), nullptr, {values.data(), {}});
  give(values.data(), rows, residuals, "residuals");
  device.run(WeighResiduals{range.weighing(Weighing::kEveryFactor), values.data(), squares.data(),
                            nullptr});
  give(squares.data(), 1, chi2, "chi2");
}

}  // namespace alidade::host
