#include "host/backend/cuda/cuda_backend.hpp"

#include "host/backend/host_memory.hpp"
#include "host/fail.hpp"

namespace alidade::host {
namespace {

using kernel::check;

template <class Function>
void find_in_driver(const char* name, Function*& function) {
  void* found = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault));
  function = reinterpret_cast<Function*>(found);
}

int attribute(cudaDeviceAttr which, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

/// Measured on an H100. Where doubles are slow, so is the dense solver, which works in them.
Speeds speeds(int float_to_double_ratio) {
  const double slowness = float_to_double_ratio / 2.0;
  return {.pcg_iteration_seconds = 14e-6,
          .product_entry_seconds = 2.2e-12,
          .pair_entry_seconds = 2e-12 * slowness,
          .cholesky_column_seconds = 0.6e-6,
          .cholesky_flop_seconds = 0.05e-12 * slowness};
}

}  // namespace

std::int32_t CudaBackend::count_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    fail(ALIDADE_DEVICE_ERROR, "there is no NVIDIA driver, or it is too old for CUDA {}",
         CUDART_VERSION / 1000);
  }
  check(status);
  return count;
}

CudaBackend::CudaBackend(std::int32_t index) {
  const std::int32_t count = count_devices();
  if (index >= count) {
    fail(ALIDADE_DEVICE_ERROR, "there is no device cuda:{}; the last is cuda:{}", index, count - 1);
  }
  find_in_driver("cuCtxGetCurrent", get_context_);
  find_in_driver("cuCtxSetCurrent", set_context_);
  check(cudaInitDevice(index, 0, 0));
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index));
  const int ratio = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, index);
  facts_ = {.kind = ALIDADE_CUDA,
            .index = index,
            .model = properties.name,
            .multiprocessors = properties.multiProcessorCount,
            .slow_doubles = ratio > 4,
            .near_bytes =
                static_cast<std::int64_t>(properties.sharedMemPerBlockOptin) - kProductStageBytes,
            .speeds = speeds(ratio)};
  total_bytes_ = properties.totalGlobalMem;

  const DeviceScope scope(*this);
  resources_ = std::make_unique<Resources>(*this);
  stream_ = resources_->own_stream.get();
}

CudaBackend::~CudaBackend() {
  const DeviceScope scope(*this);
  resources_.reset();
}

// These cannot fail on a device that works. On one that does not, the next checked call says so.
void* CudaBackend::enter() noexcept {
  CUcontext previous = nullptr;
  get_context_(&previous);
  cudaSetDevice(facts_.index);
  return previous;
}

void CudaBackend::leave(void* previous) noexcept { set_context_(static_cast<CUcontext>(previous)); }

void CudaBackend::set_stream(void* stream) {
  wait();
  stream_ = stream != nullptr ? static_cast<cudaStream_t>(stream) : resources_->own_stream.get();
}

void* CudaBackend::allocate(Memory kind, std::size_t bytes) {
  if (kind == Memory::kDevice && bytes > total_bytes_) return nullptr;
  void* memory = nullptr;
  const cudaError_t status = kind == Memory::kDevice
                                 ? cudaMalloc(&memory, bytes)
                                 : cudaHostAlloc(&memory, bytes, cudaHostAllocMapped);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status);
  return memory;
}

void CudaBackend::deallocate(Memory kind, void* memory) noexcept {
  const DeviceScope scope(*this);
  if (kind == Memory::kDevice) {
    cudaFree(memory);
  } else {
    cudaFreeHost(memory);
  }
}

std::int64_t CudaBackend::room(Memory kind) const {
  if (kind == Memory::kReport) return available_host_bytes();
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return static_cast<std::int64_t>(free);
}

bool CudaBackend::holds(alidade_device_kind claimed, const void* pointer) const {
  cudaPointerAttributes found{};
  check(cudaPointerGetAttributes(&found, pointer));
  if (found.type == cudaMemoryTypeDevice) {
    return claimed == ALIDADE_CUDA && found.device == facts_.index;
  }
  return claimed == ALIDADE_CPU || found.type != cudaMemoryTypeUnregistered;
}

void CudaBackend::upload(const alidade_host& host, const StridedMatrix& from, void* to) {
  resources_->staging.upload(host, from, to);
}

void CudaBackend::download(const alidade_host& host, const void* from, const StridedMatrix& to) {
  resources_->staging.download(host, from, to);
}

void CudaBackend::upload(const alidade_host& host, std::span<const Parcel> parcels, void* block) {
  resources_->staging.upload(host, parcels, block);
}

void CudaBackend::zero(const alidade_host& /*host*/, void* memory, std::size_t bytes) {
  check(cudaMemsetAsync(memory, 0, bytes, stream_));
}

void CudaBackend::multiply_sparse(const alidade_host& host, const SparseMatrix& matrix,
                                  const double* x, double* y) {
  if (matrix.entries == 0) return zero(host, y, matrix.size * sizeof *y);
  if (!resources_->sparse_product) resources_->sparse_product = std::make_unique<SparseProduct>();
  resources_->sparse_product->multiply(host, matrix, x, y);
}

void CudaBackend::wait() { check(cudaStreamSynchronize(stream_)); }

void CudaBackend::keep_pace() {
  auto& [latest, previous] = resources_->paces;
  std::swap(latest, previous);
  check(cudaEventRecord(latest.get(), stream_));
  check(cudaEventSynchronize(previous.get()));
}

}  // namespace alidade::host

extern "C" __attribute__((visibility("default"))) const alidade::host::CudaModule*
alidade_cuda_module() {
  using alidade::host::Backend;
  using alidade::host::CudaBackend;
  static constexpr alidade::host::CudaModule kModule{
      ALIDADE_RELEASE, &CudaBackend::count_devices,
      [](std::int32_t index) -> Backend* { return new CudaBackend(index); }};
  return &kModule;
}
