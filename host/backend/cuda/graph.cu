#include <alidade/kernel/cuda_algorithms.cuh>

#include "host/backend/cuda/cuda_backend.hpp"
#include "host/backend/kernels/graph.hpp"

namespace alidade::host {
namespace {

struct GraphExecutor : kernel::Cuda {
  using Cuda::Cuda;
  static constexpr bool kTakesWholeFactors = false;
};

}  // namespace

void CudaBackend::run(const alidade_host& host, const GraphOperation& operation) {
  std::visit([&](const auto& job) { kernels::run(GraphExecutor(host), job); }, operation);
}

}  // namespace alidade::host
