#include <algorithm>

#include <alidade/kernel/cpu.hpp>

#include "host/backend/cpu/cpu_backend.hpp"
#include "host/backend/kernels/row.hpp"

namespace alidade::host {

void CpuBackend::multiply_sparse(const alidade_host& host, const SparseMatrix& matrix,
                                 const double* x, double* y) {
  using Piece = kernels::Row<double, 4>;
  constexpr std::int64_t kGrainEntries = 1 << 15;
  const std::int64_t grain = kGrainEntries * matrix.size / std::max(matrix.entries, 1) + 1;
  kernel::Cpu(host).for_each(
      matrix.size,
      [matrix, x, y](std::int64_t row) {
        Piece sums{};
        std::int32_t k = matrix.starts[row];
        const std::int32_t end = matrix.starts[row + 1];
        for (; end - k >= 4; k += 4) {
          const std::int32_t* at = matrix.columns + k;
          sums +=
              Piece::load(matrix.values + k) * Piece{{x[at[0]], x[at[1]], x[at[2]], x[at[3]]}, {}};
        }
        double rest = 0;
        for (; k < end; ++k) rest += matrix.values[k] * x[matrix.columns[k]];
        y[row] = sums.sum() + rest;
      },
      grain);
}

}  // namespace alidade::host
