#include "host/backend/kernels/assembly.hpp"

#include <alidade/kernel/cpu.hpp>

#include "host/backend/cpu/cpu_backend.hpp"

namespace alidade::host {
namespace {

/// A thread takes whole blocks, or tiles as wide as a vector register.
struct AssemblyExecutor : kernel::Cpu {
  using Cpu::Cpu;

  template <class Shape>
  static constexpr int tile_width() {
    return Shape::kExact ? Shape::kKept : 8;
  }
  static constexpr bool kTakesWholeBlocks = true;
};

}  // namespace

void CpuBackend::run(const alidade_host& host, const AssemblyOperation& operation) {
  std::visit([&](const auto& job) { kernels::run(AssemblyExecutor(host), job); }, operation);
}

}  // namespace alidade::host
