// Cholesky's factorisation of one small block by one thread. Blocks are stored by columns, and only
// their lower triangles are used. With a constant size, all of it unrolls into registers.
#pragma once

#include <alidade/portable.hpp>

namespace alidade::host::kernels {

/// Overwrites `block` with L, whose diagonal is stored inverted. A pivot that rounding has taken
/// below `least_share` of its diagonal entry is raised to that, so L always exists.
ALIDADE_FN void factorise(int size, double* block, double least_share) {
  ALIDADE_UNROLL
  for (int column = 0; column < size; ++column) {
    ALIDADE_UNROLL
    for (int row = column; row < size; ++row) {
      double& entry = block[row + column * size];
      const double least = least_share * fabs(entry);
      double rest = entry;
      ALIDADE_UNROLL
      for (int k = 0; k < column; ++k) rest -= block[row + k * size] * block[column + k * size];
      entry = row == column ? 1 / sqrt(rest < least ? least : rest)
                            : rest * block[column + column * size];
    }
  }
}

/// block = L L'
ALIDADE_FN void multiply_out(int size, const double* lower, double* block) {
  ALIDADE_UNROLL
  for (int column = 0; column < size; ++column) {
    const double pivot = 1 / lower[column + column * size];
    ALIDADE_UNROLL
    for (int row = column; row < size; ++row) {
      double sum = pivot * (row == column ? pivot : lower[row + column * size]);
      ALIDADE_UNROLL
      for (int k = 0; k < column; ++k) sum += lower[row + k * size] * lower[column + k * size];
      block[row + column * size] = sum;
    }
  }
}

/// vector = L^-1 vector
ALIDADE_FN void solve_lower(int size, const double* lower, double* vector) {
  ALIDADE_UNROLL
  for (int row = 0; row < size; ++row) {
    double rest = vector[row];
    ALIDADE_UNROLL
    for (int k = 0; k < row; ++k) rest -= lower[row + k * size] * vector[k];
    vector[row] = rest * lower[row + row * size];
  }
}

/// vector = L^-T vector
ALIDADE_FN void solve_upper(int size, const double* lower, double* vector) {
  ALIDADE_UNROLL
  for (int row = size - 1; row >= 0; --row) {
    double rest = vector[row];
    ALIDADE_UNROLL
    for (int k = row + 1; k < size; ++k) rest -= lower[k + row * size] * vector[k];
    vector[row] = rest * lower[row + row * size];
  }
}

}  // namespace alidade::host::kernels
