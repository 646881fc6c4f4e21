// Telling factors by their sets, their numbers and their variables.
#pragma once

#include <cstdint>

#include "host/backend/graph_operations.hpp"
#include "host/backend/kernels/each.hpp"

namespace alidade::host::kernels {

ALIDADE_FN void element(const FindSets& job, std::int64_t i) {
  const std::int32_t number = Numbering{job.origin, 0, nullptr}.number(i);
  job.set_of[i] = kernel::partition_point(
                      job.set_count, [&](std::int32_t s) { return job.sets[s].first <= number; }) -
                  1;
}

ALIDADE_FN void element(const Renumber& job, std::int64_t i) {
  job.to[i] = static_cast<std::int32_t>(std::int64_t{job.numbering.number(i)} * job.scale +
                                        job.shifts[job.numbering.set(i)]);
}

ALIDADE_FN void element(const MarkFactors& job, std::int64_t i) {
  if (job.flags[job.index != nullptr ? job.index[i] : i] != 0) job.keys[i] = 1;
}

struct MarkVariable {
  MarkVariables job;

  ALIDADE_FN void operator()(std::int64_t i) const {
    if (job.weighing.in_use(i)) raise_flag(job.flags + job.index[i]);
  }
};

template <class Executor>
void run(const Executor& executor, const MarkVariables& job) {
  executor.for_each(job.weighing.count, MarkVariable{job});
}

}  // namespace alidade::host::kernels
