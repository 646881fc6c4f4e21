#include "host/backend/kernels/graph.hpp"

#include <alidade/kernel/cpu.hpp>

#include "host/backend/cpu/cpu_backend.hpp"

namespace alidade::host {
namespace {

struct GraphExecutor : kernel::Cpu {
  using Cpu::Cpu;
  static constexpr bool kTakesWholeFactors = true;
};

}  // namespace

void CpuBackend::run(const alidade_host& host, const GraphOperation& operation) {
  std::visit([&](const auto& job) { kernels::run(GraphExecutor(host), job); }, operation);
}

}  // namespace alidade::host
