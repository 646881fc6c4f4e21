#include "tensor.hpp"
#include "tensor_sweep.cuh"

namespace alidade::metrics {
namespace {

template <class Code, int kPieces>
bool sweep_if_fits(const Code& code, Goal goal, const Cuda& device, const Sweep& call) {
  if (call.size * Code::kElementBytes > kPieces * Code::kPieceChunks * int{sizeof(Unit)})
    return false;
  auto* kernel = tensor_kernel<Code, kPieces, Goal::kMark, false>;
  if (goal == Goal::kNearest) {
    kernel = call.gate != nullptr ? tensor_kernel<Code, kPieces, Goal::kNearest, true>
                                  : tensor_kernel<Code, kPieces, Goal::kNearest, false>;
  }
  device.host().log(&device.host(), ALIDADE_LOG_DEBUG, Code::Products::kMessage);
  kernel<<<call.tile_count(), Panel<Code, kPieces>::kThreads, 0, device.stream()>>>(call, code);
  kernel::check(cudaGetLastError());
  return true;
}

/// With the first of the sizes that holds a row. Wider ones do not fit in registers.
template <int... kPieces, class Code>
bool sweep_with(const Code& code, Goal goal, const Cuda& device, const Sweep& call) {
  return call.instructions != ALIDADE_PLAIN_INSTRUCTIONS &&
         (sweep_if_fits<Code, kPieces>(code, goal, device, call) || ...);
}

__global__ void empty_kernel() {}

/// The instruction is native from sm_80 to sm_90, and later cards emulate it. Code for sm_75 lacks
/// it, whatever card runs that.
bool multiplies_bits(alidade_instructions instructions) {
  if (instructions == ALIDADE_TENSOR_8_BIT) return false;
  // Asking takes a tenth of a small call's time.
  thread_local int known_device = -1;
  thread_local cudaFuncAttributes code{};
  int device = 0;
  kernel::check(cudaGetDevice(&device));
  if (device != known_device) kernel::check(cudaFuncGetAttributes(&code, empty_kernel));
  known_device = device;
  return code.ptxVersion >= 80 &&
         (code.binaryVersion < 100 || instructions == ALIDADE_TENSOR_1_BIT);
}

constexpr int kMostEstimatedFloats = 256;

bool sweep_estimates(bool of_directions, Goal goal, const Cuda& device, const Sweep& call) {
  return call.estimate != 0 && sweep_with<8, 16, kMostEstimatedFloats / 8>(
                                   FloatEstimates{of_directions}, goal, device, call);
}

}  // namespace

bool sweep_faster(const Hamming&, Goal goal, const Cuda& device, const Sweep& call) {
  if (multiplies_bits(call.instructions)) {
    return sweep_with<2, 3, 4, 8>(HammingBits{}, goal, device, call);
  }
  return sweep_with<2, 3, 4>(Spread<HammingBits>{}, goal, device, call);
}

bool sweep_faster(const Hamming2&, Goal goal, const Cuda& device, const Sweep& call) {
  if (multiplies_bits(call.instructions))
    return sweep_with<1, 2>(Hamming2Bits{}, goal, device, call);
  return sweep_with<1>(Spread<Hamming2Bits>{}, goal, device, call);
}

bool sweep_faster(const L2Bytes&, Goal goal, const Cuda& device, const Sweep& call) {
  return sweep_with<4, 8>(L2Code<23>{}, goal, device, call) ||
         sweep_with<16>(L2Code<24>{}, goal, device, call);
}

bool sweep_faster(const L2Floats&, Goal goal, const Cuda& device, const Sweep& call) {
  return sweep_estimates(false, goal, device, call);
}

bool sweep_faster(const Cosine&, Goal goal, const Cuda& device, const Sweep& call) {
  return sweep_estimates(true, goal, device, call);
}

bool estimates(const L2Floats&, int size, alidade_instructions instructions) {
  return size <= kMostEstimatedFloats && instructions != ALIDADE_PLAIN_INSTRUCTIONS;
}

bool estimates(const Cosine&, int size, alidade_instructions instructions) {
  return estimates(L2Floats{}, size, instructions);
}

}  // namespace alidade::metrics
