// Products with Jacobians that nothing has been eliminated from. Sums are in double.
#pragma once

#include <cstdint>

#include "host/backend/kernels/ladder.hpp"
#include "host/backend/model_operations.hpp"

namespace alidade::host::kernels {

template <class T>
struct ApplyRow {
  ApplyJacobian job;

  ALIDADE_FN double operator()(std::int64_t row) const {
    const std::int64_t factor = row / job.blocks.rows;
    double sum = 0;
    for (int s = 0; s < job.blocks.slot_count; ++s) {
      const KeptSlot& slot = job.blocks.slots[s];
      const T* entries = static_cast<const T*>(slot.jacobian) + row * slot.size;
      const double* x = job.x + slot.first_column + std::int64_t{slot.index[factor]} * slot.size;
      for (int k = 0; k < slot.size; ++k) sum += entries[k] * x[k];
    }
    if (job.image != nullptr) job.image[row] = sum;
    return sum * sum;
  }
};

template <class Executor>
void run(const Executor& executor, const ApplyJacobian& job) {
  with_scalar(job.blocks.precision, [&]<class T>(T) {
    executor.reduce(std::int64_t{job.blocks.count} * job.blocks.rows, ApplyRow<T>{job}, job.report);
  });
}

/// A thread owns one coordinate of one variable.
template <class T>
struct SumTrack {
  SumTracks job;

  ALIDADE_FN void operator()(std::int64_t coordinate) const {
    const Tracks& tracks = job.tracks;
    const std::int64_t variable = coordinate / tracks.size;
    const T* column = static_cast<const T*>(tracks.jacobian) + coordinate % tracks.size;
    double descent = 0;
    double diagonal = 0;
    const std::int64_t end = std::int64_t{tracks.starts[variable + 1]} * tracks.rows;
    for (auto row = std::int64_t{tracks.starts[variable]} * tracks.rows; row < end; ++row) {
      const double entry = column[row * tracks.size];
      descent -= entry * tracks.residuals[row];
      diagonal += entry * entry;
    }
    job.descent[coordinate] += descent;
    job.diagonal[coordinate] += diagonal;
  }
};

template <class Executor>
void run(const Executor& executor, const SumTracks& job) {
  with_scalar(job.precision, [&]<class T>(T) {
    executor.for_each(std::int64_t{job.count} * job.tracks.size, SumTrack<T>{job});
  });
}

/// A thread owns one entry of one block.
template <class T>
struct SumChosenEntry {
  SumChosenBlocks job;

  ALIDADE_FN void operator()(std::int64_t entry) const {
    const int entries = job.left.size * job.right.size;
    const std::int32_t variable = job.left_variables[entry / entries] - job.first_variable;
    if (variable < 0 || variable >= job.variable_count) return;
    const std::int32_t other = job.right_variables[entry / entries];
    const T* left = static_cast<const T*>(job.left.jacobian) + entry % entries / job.right.size;
    const T* right = static_cast<const T*>(job.right.jacobian) + entry % job.right.size;
    double sum = 0;
    for (std::int32_t i = job.starts[variable]; i < job.starts[variable + 1]; ++i) {
      const std::int64_t factor = job.order != nullptr ? job.order[i] : i;
      if (job.right.index[factor] != other) continue;
      for (std::int64_t row = factor * job.rows; row < (factor + 1) * job.rows; ++row) {
        sum += double{left[row * job.left.size]} * right[row * job.right.size];
      }
    }
    job.blocks[entry] += sum;
  }
};

template <class Executor>
void run(const Executor& executor, const SumChosenBlocks& job) {
  with_scalar(job.precision, [&]<class T>(T) {
    executor.for_each(std::int64_t{job.count} * job.left.size * job.right.size,
                      SumChosenEntry<T>{job}, 256);
  });
}

}  // namespace alidade::host::kernels
