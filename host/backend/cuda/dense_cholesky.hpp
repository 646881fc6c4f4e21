#pragma once

#include <cstdint>
#include <memory>

#include <alidade/plugin/host.h>

namespace alidade::host {

/// cuSOLVER and cuBLAS, opened when this is made: they take 100 ms or more to load, which a job
/// that never needs them should not pay.
class DenseCholesky {
 public:
  DenseCholesky();
  DenseCholesky(const DenseCholesky&) = delete;
  DenseCholesky& operator=(const DenseCholesky&) = delete;
  ~DenseCholesky();

  /// As Backend::solve_dense.
  void solve(const alidade_host& host, double* matrix, std::int32_t size, double* vector,
             std::int32_t* failed);

 private:
  struct Libraries;
  std::unique_ptr<Libraries> libraries_;
};

}  // namespace alidade::host
