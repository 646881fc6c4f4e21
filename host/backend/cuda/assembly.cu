#include <alidade/kernel/cuda_algorithms.cuh>

#include "host/backend/cuda/cuda_backend.hpp"
#include "host/backend/kernels/assembly.hpp"

namespace alidade::host {
namespace {

/// Many threads with little each.
struct AssemblyExecutor : kernel::Cuda {
  using Cuda::Cuda;

  template <class Shape>
  static constexpr int tile_width() {
    return Shape::kExact ? 3 : 4;
  }
  static constexpr bool kTakesWholeBlocks = false;
};

}  // namespace

void CudaBackend::run(const alidade_host& host, const AssemblyOperation& operation) {
  std::visit([&](const auto& job) { kernels::run(AssemblyExecutor(host), job); }, operation);
}

}  // namespace alidade::host
