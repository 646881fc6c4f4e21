// Damping the reduced system's assembled parts: the preconditioner's blocks, or a diagonal.
#pragma once

#include <cstdint>

#include "host/backend/kernels/each.hpp"
#include "host/backend/kernels/small_cholesky.hpp"
#include "host/backend/schur_operations.hpp"

namespace alidade::host::kernels {

/// A thread owns one block: in registers if its `Size` is given, and else where it lies.
template <int Size>
struct InvertBlock {
  static constexpr double kLeastPivotShare = 1e-13;
  InvertBlocks job;

  ALIDADE_FN void operator()(std::int64_t variable) const {
    const int size = Size > 0 ? Size : job.size;
    double* stored = job.blocks + variable * size * size;
    double held[Size > 0 ? Size * (Size + 1) : 1];
    double* block = Size > 0 ? held : stored;
    ALIDADE_UNROLL
    for (int column = 0; column < size; ++column) {
      ALIDADE_UNROLL
      for (int row = column; row < size; ++row) {
        const bool used = row == column || job.preconditioner == Preconditioner::kBlockJacobi;
        block[row + column * size] = used ? stored[row + column * size] : 0;
      }
      block[column + column * size] +=
          job.damping.factor * job.damping.weight(job.diagonal[variable * size + column]);
      if (job.preconditioner == Preconditioner::kNone) block[column + column * size] = 1;
    }
    factorise(size, block, kLeastPivotShare);

    for (int column = 0; column < size; ++column) {
      double* inverse = job.inverses + (variable * size + column) * size;
      double* unit = Size > 0 ? held + Size * Size : inverse;
      ALIDADE_UNROLL
      for (int row = 0; row < size; ++row) unit[row] = row == column ? 1 : 0;
      solve_lower(size, block, unit);
      solve_upper(size, block, unit);
      ALIDADE_UNROLL
      for (int row = 0; row < size; ++row) inverse[row] = unit[row];
    }
  }
};

template <class Executor>
void run(const Executor& executor, const InvertBlocks& job) {
  if (job.size == 9) {
    executor.for_each(job.count, InvertBlock<9>{job}, 64);
  } else if (job.size == 6) {
    executor.for_each(job.count, InvertBlock<6>{job}, 64);
  } else {
    executor.for_each(job.count, InvertBlock<0>{job}, 64);
  }
}

struct FindBlockRow {
  FindBlockRows job;

  ALIDADE_FN void operator()(std::int64_t i) const {
    job.rows[job.first_column + i] = {
        job.first_offset + i * job.size,
        static_cast<std::int32_t>(job.first_column + i / job.size * job.size), job.size, job.size,
        0};
  }
};

template <class Executor>
void run(const Executor& executor, const FindBlockRows& job) {
  executor.for_each(std::int64_t{job.count} * job.size, FindBlockRow{job});
}

ALIDADE_FN void element(const AddDamping& job, std::int64_t i) {
  job.to[i * job.step] += job.damping.factor * job.damping.weight(job.diagonal[i]);
}

}  // namespace alidade::host::kernels
