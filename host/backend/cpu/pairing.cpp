#include "host/backend/kernels/pairing.hpp"

#include <alidade/kernel/cpu.hpp>

#include "host/backend/cpu/cpu_backend.hpp"

namespace alidade::host {

void CpuBackend::run(const alidade_host& host, const PairingOperation& operation) {
  std::visit([&](const auto& job) { kernels::run(kernel::Cpu(host), job); }, operation);
}

}  // namespace alidade::host
