// The shipped metrics' sweeps on tensor cores, which the SDK finds by their names.
#pragma once

#ifdef __CUDACC__
#include <alidade/matching/cuda_sweep.cuh>

#include "metrics.hpp"

namespace alidade::metrics {

using kernel::Cuda;
using matching::Goal;
using matching::Sweep;

bool sweep_faster(const Hamming&, Goal goal, const Cuda& device, const Sweep& call);
bool sweep_faster(const Hamming2&, Goal goal, const Cuda& device, const Sweep& call);
bool sweep_faster(const L2Bytes&, Goal goal, const Cuda& device, const Sweep& call);
bool sweep_faster(const L2Floats&, Goal goal, const Cuda& device, const Sweep& call);
bool sweep_faster(const Cosine&, Goal goal, const Cuda& device, const Sweep& call);

bool estimates(const L2Floats&, int size, alidade_instructions instructions);
bool estimates(const Cosine&, int size, alidade_instructions instructions);

}  // namespace alidade::metrics
#endif
