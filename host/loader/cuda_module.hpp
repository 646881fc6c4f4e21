#pragma once

#include "host/backend/backend.hpp"

namespace alidade::host {

/// Loads the CUDA back end on first use. The library itself links nothing of CUDA's.
const CudaModule& cuda_module();

}  // namespace alidade::host
