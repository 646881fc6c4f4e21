#include "tests/support/bare_device.hpp"

#include "host/backend/cpu/cpu_backend.hpp"
#include "host/shared_object.hpp"
#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

std::unique_ptr<host::Backend> open_backend(int threads) {
  if (!on_cuda()) return std::make_unique<host::CpuBackend>(threads);
  const host::SharedObject module(built("lib/alidade/cuda.so"), ALIDADE_DEVICE_ERROR);
  const std::string name = device_name();
  const int index = name == "cuda" ? 0 : std::stoi(name.substr(name.find(':') + 1));
  return std::unique_ptr<host::Backend>(
      module.get<const host::CudaModule*()>("alidade_cuda_module")()->open(index));
}

}  // namespace

BareDevice::BareDevice(int threads)
    : device(open_backend(host::Threads::grant(threads)), host::Threads::grant(threads)) {}

}  // namespace alidade::test
