#include <alidade/kernel/cuda_algorithms.cuh>

#include "host/backend/cuda/cuda_backend.hpp"
#include "host/backend/kernels/pairing.hpp"

namespace alidade::host {

void CudaBackend::run(const alidade_host& host, const PairingOperation& operation) {
  std::visit([&](const auto& job) { kernels::run(kernel::Cuda(host), job); }, operation);
}

}  // namespace alidade::host
