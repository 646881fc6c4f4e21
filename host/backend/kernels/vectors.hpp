// Whole vectors, entry by entry.
#pragma once

#include <cstdint>

#include "host/backend/kernels/each.hpp"
#include "host/backend/model_operations.hpp"

namespace alidade::host::kernels {

ALIDADE_FN void element(const Combine& job, std::int64_t i) {
  job.to[i] = job.a * job.x[i] + (job.y != nullptr ? job.b * job.y[i] : 0);
}

ALIDADE_FN Products element(const Dot& job, std::int64_t i) {
  const double product = job.x[i] * job.y[i];
  const double weight = job.damping.weight(job.diagonal[i]);
  return {product, product * weight, product / weight, weight};
}

ALIDADE_FN void element(const Precondition& job, std::int64_t i) {
  job.to[i] = job.x[i] / job.damping.weight(job.diagonal[i]);
}

/// Nothing is added under the root, so that the step does not depend on the residuals' units.
ALIDADE_FN void element(const AdamStep& job, std::int64_t i) {
  const double descent = job.descent[i];
  double& first = job.first_moment[i];
  double& second = job.second_moment[i];
  first += (1 - job.first_decay) * (descent - first);
  second += (1 - job.second_decay) * (descent * descent - second);
  job.step[i] =
      second == 0 ? 0 : job.rate * first / job.first_weight / sqrt(second / job.second_weight);
}

}  // namespace alidade::host::kernels
