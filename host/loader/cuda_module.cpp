#include "host/loader/cuda_module.hpp"

#include <string_view>

#include "host/loader/locations.hpp"
#include "host/shared_object.hpp"

namespace alidade::host {
namespace {

const CudaModule& load() {
  const std::string file = module_folder() / "cuda.so";
  if (!std::filesystem::exists(file)) {
    fail(ALIDADE_DEVICE_ERROR, "the CUDA back end is not installed: there is no {}", file);
  }
  const CudaModule& module =
      *SharedObject(file, ALIDADE_DEVICE_ERROR).get<const CudaModule*()>("alidade_cuda_module")();
  if (std::string_view(module.release) != ALIDADE_RELEASE) {
    fail(ALIDADE_DEVICE_ERROR, "{} is of release {}, and the library of {}; install them together",
         file, module.release, ALIDADE_RELEASE);
  }
  return module;
}

}  // namespace

const CudaModule& cuda_module() {
  static const CudaModule& module = load();
  return module;
}

}  // namespace alidade::host
