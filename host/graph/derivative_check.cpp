// Each factor gets its own copy of its variables, so that one evaluation moves one coordinate of
// one slot in all factors at once. No one step suits every factor, so differences are taken over
// a ladder of steps, and each column is judged by the step that agrees best: a wrong derivative
// agrees with none.
#include "host/graph/derivative_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "host/graph/evaluator.hpp"

namespace alidade::host {
namespace {

constexpr double kLongestStep = 0x1p-4;
constexpr int kSteps = 28;  // each half the last
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class Checker {
 public:
  Checker(Graph& graph, const FactorRange& range, std::int32_t first_number)
      : graph_(&graph),
        device_(&graph.device()),
        evaluator_(graph, {}),
        range_(range),
        rows_(range.shape().rows),
        own_index_(device_->allocate<std::int32_t>(range.count)),
        residuals_(device_->allocate<double>(range.residual_count())),
        first_number_(first_number) {
    device_->run(Number{0, range.count, own_index_.data()});
    if (range.numbering.origin != nullptr) {
      numbers_ = device_->download(range.numbering.origin, range.count);
    }
    Blocks blocks{residuals_.data(), {}};
    std::array<std::int32_t, ALIDADE_MAX_SLOTS> counts{};
    counts.fill(range.count);
    for (std::size_t s = 0; s < range.shape().slots.size(); ++s) {
      const TableSlot& slot = range.shape().slots[s];
      copies_.push_back(device_->permuted(graph.variables()[slot.set].values(), slot.size,
                                          range.indices[s], range.count));
      jacobians_.push_back(device_->allocate<double>(range.residual_count() * slot.tangent_size));
      values_[s] = copies_.back().data();
      blocks.jacobians[s] = jacobians_.back().data();
      range_.indices[s] = own_index_.data();
    }
    evaluator_.call(range_, values_, counts.data(), blocks);
    centre_ = device_->download(residuals_.data(), range.residual_count());
  }

  alidade_derivative_report run() {
    alidade_derivative_report worst{0, -1, 0, 0, 0, 0, 0, 0};
    for (int slot = 0; slot < std::ssize(copies_); ++slot) {
      const int width = range_.shape().slots[slot].tangent_size;
      const auto given =
          device_->download(jacobians_[slot].data(), range_.residual_count() * width);
      for (int column = 0; column < width; ++column) {
        for (const alidade_derivative_report& each : check_column(slot, column, given)) {
          if (worst.factor < 0 || each.error > worst.error) worst = each;
        }
      }
    }
    return worst;
  }

 private:
  std::vector<double> residuals_after(int slot, int column, double step) {
    const VariableSet& set = graph_->variables()[range_.shape().slots[slot].set];
    std::vector<double> steps(std::int64_t{range_.count} * set.tangent_size());
    for (std::int64_t i = 0; i < range_.count; ++i) steps[i * set.tangent_size() + column] = step;
    const auto moved = device_->allocate<double>(std::int64_t{range_.count} * set.size());
    set.move({range_.count, set.size(), set.tangent_size(), set.additive_size(), values_[slot],
              nullptr, nullptr, nullptr},
             device_->upload(steps).data(), moved.data());
    SlotValues values = values_;
    values[slot] = moved.data();
    evaluator_.call(range_, values, nullptr, {residuals_.data(), {}});
    return device_->download(residuals_.data(), range_.residual_count());
  }

  /// One-sided too, for a residual that wraps or ends right here, as an angle's does at pi.
  std::array<std::vector<double>, 3> differences(int slot, int column, double step) {
    std::array<std::vector<double>, 3> slopes{residuals_after(slot, column, step),
                                              residuals_after(slot, column, -step), centre_};
    for (std::size_t k = 0; k < centre_.size(); ++k) {
      slopes[2][k] = (slopes[0][k] - slopes[1][k]) / (2 * step);
      slopes[0][k] = (slopes[0][k] - centre_[k]) / step;
      slopes[1][k] = (centre_[k] - slopes[1][k]) / step;
    }
    return slopes;
  }

  std::vector<alidade_derivative_report> check_column(int slot, int column,
                                                      const std::vector<double>& given) {
    std::vector<alidade_derivative_report> best(range_.count);
    auto longer = differences(slot, column, kLongestStep);
    for (int halvings = 1; halvings <= kSteps; ++halvings) {
      auto shorter = differences(slot, column, std::ldexp(kLongestStep, -halvings));
      for (int side = 0; side < 3; ++side) {
        // Richardson's extrapolation takes out the leading error, of the first or second order.
        const double gain = side < 2 ? 1 : 1.0 / 3;
        std::vector<double>& numeric = longer[side];
        for (std::size_t k = 0; k < numeric.size(); ++k) {
          numeric[k] = shorter[side][k] + gain * (shorter[side][k] - numeric[k]);
        }
        for (std::int32_t i = 0; i < range_.count; ++i) {
          const alidade_derivative_report now = compare(i, slot, column, given, numeric);
          if ((halvings == 1 && side == 0) || now.error < best[i].error) best[i] = now;
        }
      }
      longer = std::move(shorter);
    }
    return best;
  }

  [[nodiscard]] alidade_derivative_report compare(std::int32_t factor, int slot, int column,
                                                  const std::vector<double>& given,
                                                  const std::vector<double>& numeric) const {
    // A column of next to nothing is measured against its block, of which it is only the rounding.
    constexpr double kLeastShareOfBlock = 1e-6;
    const int width = range_.shape().slots[slot].tangent_size;
    const double* block = given.data() + std::int64_t{factor} * rows_ * width;
    double scale = std::numeric_limits<double>::min();
    for (int k = 0; k < rows_ * width; ++k) {
      scale = std::max(scale, kLeastShareOfBlock * std::abs(block[k]));
    }
    alidade_derivative_report worst{
        0, numbers_.empty() ? factor : numbers_[factor] - first_number_, slot, 0, column, 0, 0, -1};
    for (int row = 0; row < rows_; ++row) {
      const double a = block[row * width + column];
      const double b = numeric[std::int64_t{factor} * rows_ + row];
      const double difference = std::isfinite(a - b) ? std::abs(a - b) : kInfinity;
      scale = std::max({scale, std::abs(a), std::abs(b)});
      if (difference > worst.error) worst = {0, worst.factor, slot, row, column, a, b, difference};
    }
    if (std::isfinite(worst.error)) worst.error /= scale;
    return worst;
  }

  Graph* graph_;
  Device* device_;
  Evaluator evaluator_;
  FactorRange range_;
  int rows_;
  Buffer<std::int32_t> own_index_;
  Buffer<double> residuals_;
  std::int32_t first_number_;
  std::vector<std::int32_t> numbers_;
  std::vector<Buffer<double>> copies_, jacobians_;
  SlotValues values_{};
  std::vector<double> centre_;
};

}  // namespace

alidade_derivative_report check_derivatives(Graph& graph, alidade_factor_set set) {
  FactorTable& table = graph.table_of(set);
  const Selection selection = table.select(set);
  return Checker(graph, selection.range, table.find(set)->first).run();
}

}  // namespace alidade::host
