#include "host/backend/cuda/sparse_product.hpp"

#include <cusparse.h>

#include <alidade/kernel/scratch.hpp>

#include "host/backend/cuda/toolkit_library.hpp"

namespace alidade::host {
namespace {

void check(cusparseStatus_t status) {
  check_toolkit("cuSPARSE", status, CUSPARSE_STATUS_ALLOC_FAILED);
}

/// Owns what `create(&handle, arguments...)` makes.
template <class T, class... Parameters, class Destroy, class... Arguments>
auto own(cusparseStatus_t (*create)(T**, Parameters...), Destroy* destroy, Arguments... arguments) {
  T* handle = nullptr;
  check(create(&handle, arguments...));
  return std::unique_ptr<T, Destroy*>(handle, destroy);
}

}  // namespace

struct SparseProduct::Library {
  SharedObject file = open_toolkit_library("cusparse", CUSPARSE_VER_MAJOR);
  std::unique_ptr<cusparseContext, decltype(&cusparseDestroy)> handle =
      own(ALIDADE_IMPORT(file, cusparseCreate), ALIDADE_IMPORT(file, cusparseDestroy));
  decltype(&cusparseSetStream) set_stream = ALIDADE_IMPORT(file, cusparseSetStream);
  decltype(&cusparseCreateConstCsr) make_matrix = ALIDADE_IMPORT(file, cusparseCreateConstCsr);
  decltype(&cusparseDestroySpMat) drop_matrix = ALIDADE_IMPORT(file, cusparseDestroySpMat);
  decltype(&cusparseCreateDnVec) make_vector = ALIDADE_IMPORT(file, cusparseCreateDnVec);
  decltype(&cusparseDestroyDnVec) drop_vector = ALIDADE_IMPORT(file, cusparseDestroyDnVec);
  decltype(&cusparseSpMV_bufferSize) measure = ALIDADE_IMPORT(file, cusparseSpMV_bufferSize);
  decltype(&cusparseSpMV) multiply = ALIDADE_IMPORT(file, cusparseSpMV);
};

SparseProduct::SparseProduct() : library_(std::make_unique<Library>()) {}

SparseProduct::~SparseProduct() = default;

// Nothing is kept between calls, since the pool may put another matrix at the same addresses.
void SparseProduct::multiply(const alidade_host& host, const SparseMatrix& matrix, const double* x,
                             double* y) {
  const Library& sparse = *library_;
  check(sparse.set_stream(sparse.handle.get(), static_cast<cudaStream_t>(host.stream)));
  const auto a = own(sparse.make_matrix, sparse.drop_matrix, matrix.size, matrix.size,
                     matrix.entries, matrix.starts, matrix.columns, matrix.values,
                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  const auto vector = [&](double* values) {
    return own(sparse.make_vector, sparse.drop_vector, matrix.size, values, CUDA_R_64F);
  };
  const auto from = vector(const_cast<double*>(x));
  const auto to = vector(y);
  const double one = 1;
  const double zero = 0;
  // The default algorithm's bits differ from run to run.
  const auto call = [&](auto* function, auto* buffer) {
    check(function(sparse.handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a.get(), from.get(),
                   &zero, to.get(), CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG2, buffer));
  };
  std::size_t bytes = 0;
  call(sparse.measure, &bytes);
  call(sparse.multiply, kernel::scratch<char>(host, static_cast<std::int64_t>(bytes)));
}

}  // namespace alidade::host
