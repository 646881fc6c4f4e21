// Folds written by hand, where compilers do not find the instructions that matter.
#pragma once

#include <cstdint>

#include <alidade/matching/cpu_fold.hpp>

#include "metrics.hpp"

#ifdef __x86_64__
namespace alidade::metrics {

using ByteSlab = matching::cpu::Slab<std::uint32_t, std::uint32_t>;

void fold_slab(const Hamming&, matching::cpu::Avx2, const ByteSlab& slab);
void fold_slab(const Hamming2&, matching::cpu::Avx2, const ByteSlab& slab);
void fold_slab(const L2Bytes&, matching::cpu::Avx2, const ByteSlab& slab);
void fold_slab(const L2Bytes&, matching::cpu::Avx512, const ByteSlab& slab);

}  // namespace alidade::metrics
#endif
