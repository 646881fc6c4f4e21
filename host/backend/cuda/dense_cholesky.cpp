#include "host/backend/cuda/dense_cholesky.hpp"

#include <alidade/kernel/scratch.hpp>
#include <cublas_v2.h>
#include <cusolverDn.h>

#include "host/backend/cuda/toolkit_library.hpp"

namespace alidade::host {
namespace {

void check(cusolverStatus_t status) {
  check_toolkit("cuSOLVER", status, CUSOLVER_STATUS_ALLOC_FAILED);
}

void check(cublasStatus_t status) { check_toolkit("cuBLAS", status, CUBLAS_STATUS_ALLOC_FAILED); }

}  // namespace

struct DenseCholesky::Libraries {
  SharedObject blas = open_toolkit_library("cublas", CUBLAS_VER_MAJOR);
  SharedObject solver = open_toolkit_library("cusolver", CUSOLVER_VER_MAJOR);
  std::unique_ptr<cublasContext, decltype(&cublasDestroy_v2)> blas_handle{
      nullptr, ALIDADE_IMPORT(blas, cublasDestroy_v2)};
  std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> solver_handle{
      nullptr, ALIDADE_IMPORT(solver, cusolverDnDestroy)};
};

DenseCholesky::DenseCholesky() : libraries_(std::make_unique<Libraries>()) {
  cublasHandle_t blas = nullptr;
  check(ALIDADE_IMPORT(libraries_->blas, cublasCreate_v2)(&blas));
  libraries_->blas_handle.reset(blas);
  cusolverDnHandle_t solver = nullptr;
  check(ALIDADE_IMPORT(libraries_->solver, cusolverDnCreate)(&solver));
  libraries_->solver_handle.reset(solver);
}

DenseCholesky::~DenseCholesky() = default;

// The lower triangle is 2 to 3 times as fast to factorise as the upper.
void DenseCholesky::solve(const alidade_host& host, double* matrix, std::int32_t size,
                          double* vector, std::int32_t* failed) {
  auto* stream = static_cast<cudaStream_t>(host.stream);
  const auto& [blas, solver, blas_handle, solver_handle] = *libraries_;
  check(ALIDADE_IMPORT(solver, cusolverDnSetStream)(solver_handle.get(), stream));
  int work_size = 0;
  check(ALIDADE_IMPORT(solver, cusolverDnDpotrf_bufferSize)(
      solver_handle.get(), CUBLAS_FILL_MODE_LOWER, size, matrix, size, &work_size));
  check(ALIDADE_IMPORT(solver, cusolverDnDpotrf)(
      solver_handle.get(), CUBLAS_FILL_MODE_LOWER, size, matrix, size,
      kernel::scratch<double>(host, work_size), work_size, failed));

  check(ALIDADE_IMPORT(blas, cublasSetStream_v2)(blas_handle.get(), stream));
  for (const cublasOperation_t operation : {CUBLAS_OP_N, CUBLAS_OP_T}) {
    check(ALIDADE_IMPORT(blas, cublasDtrsv_v2)(blas_handle.get(), CUBLAS_FILL_MODE_LOWER, operation,
                                               CUBLAS_DIAG_NON_UNIT, size, matrix, size, vector,
                                               1));
  }
}

}  // namespace alidade::host
