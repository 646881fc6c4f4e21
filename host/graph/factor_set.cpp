#include "host/graph/factor_set.hpp"

#include <algorithm>
#include <cmath>

#include "host/arguments.hpp"
#include "host/graph/plugin_call.hpp"

namespace alidade::host {

std::int64_t FactorSet::set_information(Device& device, const alidade_array* information,
                                        std::int32_t rows) {
  if (information == nullptr) {
    roots = {};
    return 0;
  }
  const Argument given(device, information, "information");
  const std::int64_t columns = given.matrix.columns;
  const std::int32_t square = rows * rows;
  if (columns != square && columns != (square + rows) / 2 && columns != rows && columns != 1) {
    refuse("information has {} columns; for {} residuals it must have {}, {}, {} or 1", columns,
           rows, square, (square + rows) / 2, rows);
  }
  const std::int32_t matrices = given.matrix.rows == 1 ? 1 : count;
  given.require_shape(matrices, columns);
  const auto entries = upload_matrix<double>(device, given);
  auto made = device.allocate<double>(std::int64_t{matrices} * square);
  const InformationFaults faults = device.report_of(FindRoots{
      matrices, rows, static_cast<std::int32_t>(columns), entries.data(), made.data(), nullptr});
  if (faults.not_finite.index != Lowest::kNone) {
    refuse("row {} of information is not finite", faults.not_finite.index);
  }
  if (faults.not_symmetric.index != Lowest::kNone) {
    refuse("row {} of information is not a symmetric matrix; give the inverse of the covariance",
           faults.not_symmetric.index);
  }
  roots = std::move(made);
  root_step = matrices == 1 ? 0 : square;
  return faults.indefinite;
}

void FactorSet::set_loss(const Device& device, const Loss* new_loss, const double* parameters,
                         std::int64_t parameter_count) {
  if (new_loss != nullptr) {
    require_kernels(device, *new_loss);
    const alidade_loss_shape& shape = new_loss->shape;
    if (parameter_count != shape.parameter_count) {
      refuse("the loss {} takes {} parameters, not {}", new_loss->name, shape.parameter_count,
             parameter_count);
    }
    for (int k = 0; k < parameter_count; ++k) {
      const double value = (&required(parameters, "parameters"))[k];
      const double limit = shape.limits != nullptr ? shape.limits[k] : -double{INFINITY};
      if (!std::isfinite(value) || value <= limit) {
        refuse("parameter {} of the loss {} is {}; it must be finite and above {}", k,
               new_loss->name, value, limit);
      }
    }
    std::copy_n(parameters, parameter_count, loss_parameters.begin());
  }
  loss = new_loss;
}

void FactorSet::set_levels(Device& device, const alidade_array* new_levels) {
  const Argument given(device, new_levels, "levels");
  given.require_convertible(ALIDADE_INT32);
  given.require_shape(given.matrix.rows == 1 ? 1 : count, 1);
  if (given.matrix.rows == 1) {
    level = read_matrix<std::int32_t>(device, given).front();
    levels = {};
  } else {
    levels = upload_matrix<std::int32_t>(device, given);
  }
}

TableWeights::TableWeights(Device& device, std::span<const FactorSet> factor_sets) {
  std::vector<SetWeights> weights;
  std::vector<double> parameters;
  std::vector<char> records;
  for (const FactorSet& set : factor_sets) {
    const auto loss =
        static_cast<std::int32_t>(std::ranges::find(losses, set.loss) - losses.begin());
    if (set.loss != nullptr && loss == std::ssize(losses)) losses.push_back(set.loss);
    weights.push_back({set.first, set.level, set.loss != nullptr ? loss : -1, set.levels.data(),
                       set.roots.data(), set.root_step});
    parameters.insert(parameters.end(), set.loss_parameters.begin(), set.loss_parameters.end());
    records.insert(records.end(), set.shared.begin(), set.shared.end());
    has_information = has_information || set.roots.data() != nullptr;
    own_levels = own_levels || set.levels.data() != nullptr || set.level < 0;
    highest_level = std::max(highest_level, set.level);
  }
  sets = device.upload(weights);
  if (!losses.empty()) loss_parameters = device.upload(parameters);
  if (!records.empty()) shared = device.upload(records);
}

}  // namespace alidade::host
