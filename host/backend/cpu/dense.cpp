// Cholesky's factorisation by tiles, each on one thread with Eigen. A threaded BLAS would give bits
// that depend on its thread count, which is also a setting of the whole process.
#include <algorithm>

#include <Eigen/Cholesky>
#include <alidade/kernel/cpu.hpp>

#include "host/backend/cpu/cpu_backend.hpp"

namespace alidade::host {
namespace {

/// Eigen packs a product of this size on the stack.
constexpr Eigen::Index kTile = 64;

using Matrix = Eigen::Map<Eigen::MatrixXd>;

auto tile(Matrix& matrix, Eigen::Index row, Eigen::Index column) {
  return matrix.block(row, column, std::min(kTile, matrix.rows() - row),
                      std::min(kTile, matrix.cols() - column));
}

void solve_tile(Matrix& matrix, Eigen::Index row, Eigen::Index pivot) {
  tile(matrix, pivot, pivot)
      .transpose()
      .triangularView<Eigen::Upper>()
      .solveInPlace<Eigen::OnTheRight>(tile(matrix, row, pivot));
}

void update_tile(Matrix& matrix, Eigen::Index row, Eigen::Index column) {
  for (Eigen::Index k = 0; k < column; k += kTile) {
    tile(matrix, row, column).noalias() -=
        tile(matrix, row, k) * tile(matrix, column, k).transpose();
  }
}

template <class Visit>
void for_each_tile(const alidade_host& host, Eigen::Index first, Eigen::Index size,
                   const Visit& visit) {
  kernel::Cpu(host).for_each_range(size - first, kTile,
                                   [&](std::int64_t begin, std::int64_t) { visit(first + begin); });
}

bool factorise(const alidade_host& host, Matrix& matrix) {
  const Eigen::Index size = matrix.rows();
  for (Eigen::Index pivot = 0; pivot < size; pivot += kTile) {
    for_each_tile(host, pivot, size, [&](Eigen::Index row) { update_tile(matrix, row, pivot); });
    Eigen::Ref<Eigen::MatrixXd> corner = tile(matrix, pivot, pivot);
    if (Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(corner).info() != Eigen::Success) return false;
    for_each_tile(host, std::min(pivot + kTile, size), size,
                  [&](Eigen::Index row) { solve_tile(matrix, row, pivot); });
  }
  return true;
}

}  // namespace

void CpuBackend::solve_dense(const alidade_host& host, double* matrix, std::int32_t size,
                             double* vector, std::int32_t* failed) {
  Matrix lower(matrix, size, size);
  *failed = factorise(host, lower) ? 0 : 1;
  if (*failed != 0) return;
  Eigen::Map<Eigen::VectorXd> solution(vector, size);
  lower.triangularView<Eigen::Lower>().solveInPlace(solution);
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(solution);
}

}  // namespace alidade::host
