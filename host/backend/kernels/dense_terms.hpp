// Dense priors, and blocks on their way between matrices. A thread owns one entry of the result.
#pragma once

#include <cstdint>

#include "host/backend/kernels/each.hpp"
#include "host/backend/kernels/tile.hpp"
#include "host/backend/model_operations.hpp"

namespace alidade::host::kernels {

ALIDADE_FN void element(const MultiplyDense& job, std::int64_t row) {
  if (job.y_places(row) < 0) return;
  double sum = 0;
  ALIDADE_LOAD_AHEAD(8)
  for (int column = 0; column < job.columns; ++column) {
    const std::int64_t place = job.x_places(column);
    if (place < 0) continue;
    double x = 1;
    if (job.x != nullptr) {
      x = job.x_precision == Precision::kFloat ? static_cast<const float*>(job.x)[place]
                                               : static_cast<const double*>(job.x)[place];
    }
    sum += job.matrix[row * job.row_step + column * job.column_step] * x;
  }
  job.y[job.y_places(row)] += job.scale * sum;
}

ALIDADE_FN void element(const TurnColumns& job, std::int64_t i) {
  const std::int64_t row = i / job.width;
  const auto own = static_cast<int>(i % job.width);
  const int size = job.slot.size;
  const std::int64_t variable = own / size;
  const int k = own % size;
  const double* from = job.from + row * job.columns + job.first_column + variable * size;
  double value = from[k];
  if (job.slot.held != nullptr &&
      job.slot.held[std::int64_t{job.slot.index[variable]} * size + k] != 0) {
    value = 0;
  } else if (job.slot.jacobian != nullptr) {
    const double* turn = static_cast<const double*>(job.slot.jacobian) + variable * size * size;
    value = 0;
    for (int p = 0; p < size; ++p) value += from[p] * turn[p * size + k];
  }
  const std::int64_t column = job.first_column + own;
  job.to[job.transposes ? column * job.columns + row : row * job.columns + column] = value;
}

ALIDADE_FN void element(const AddDense& job, std::int64_t i) {
  const BlockEntry row = job.entries[i / job.size];
  const BlockEntry column = job.entries[i % job.size];
  const Place place = job.places[std::int64_t{row.block} * job.block_count + column.block];
  if (place.offset >= 0) job.to[entry_at(place, row.within, column.within)] += job.matrix[i];
}

ALIDADE_FN void element(const CopyBlocks& job, std::int64_t i) {
  const int entries = job.rows * job.columns;
  const Place from = job.from_places[i / entries];
  const Place to = job.to_places[i / entries];
  const int row = static_cast<int>(i % entries) / job.columns;
  const int column = static_cast<int>(i % entries) % job.columns;
  if (from.offset < 0 || to.offset < 0) return;
  job.to[entry_at(to, row, column)] = job.from[entry_at(from, row, column)];
}

}  // namespace alidade::host::kernels
