#pragma once

#include <memory>

#include <alidade/plugin/host.h>

#include "host/backend/sparse_matrix.hpp"

namespace alidade::host {

/// cuSPARSE, opened when this is made.
class SparseProduct {
 public:
  SparseProduct();
  SparseProduct(const SparseProduct&) = delete;
  SparseProduct& operator=(const SparseProduct&) = delete;
  ~SparseProduct();

  /// As Backend::multiply_sparse.
  void multiply(const alidade_host& host, const SparseMatrix& matrix, const double* x, double* y);

 private:
  struct Library;
  std::unique_ptr<Library> library_;
};

}  // namespace alidade::host
