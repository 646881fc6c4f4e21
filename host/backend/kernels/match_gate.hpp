// Masks and guides as bits, so that no matcher has to know of either.
#pragma once

#include <cstdint>
#include <cstring>

#include "host/backend/kernels/match_queries.hpp"

namespace alidade::host::kernels {

ALIDADE_FN Region region_of(Guide guide, const double* matrix, Keypoint point) {
  if (guide == Guide::kWindow) return {point.x, point.y, 0};
  const auto times = [&](const double* row) {
    return fma(row[0], double{point.x}, fma(row[1], double{point.y}, row[2]));
  };
  const double a = times(matrix);
  const double b = times(matrix + 3);
  const double c = times(matrix + 6);
  const double scale = guide == Guide::kHomography ? c : sqrt(fma(a, a, b * b));
  return {static_cast<float>(a / scale), static_cast<float>(b / scale),
          static_cast<float>(c / scale)};
}

ALIDADE_FN void element(const FindRegions& job, std::int64_t i) {
  const Portion& portion =
      job.portions.list.last_up_to(i, [](const Portion& each) { return each.first_region; });
  job.regions[i] = region_of(job.guide, job.geometry + portion.pair * job.geometry_step,
                             portion.query_points[i - portion.first_region]);
}

/// Fused as written, so that both directions and both devices decide alike. NaN is outside.
template <Guide kGuide>
ALIDADE_FN bool is_inside(const Region& region, Keypoint point, float reach) {
  const float dx = point.x - region.a;
  const float dy = point.y - region.b;
  if constexpr (kGuide == Guide::kWindow) {
    return static_cast<bool>(int{fabsf(dx) <= reach} & int{fabsf(dy) <= reach});
  } else if constexpr (kGuide == Guide::kHomography) {
    return fmaf(dx, dx, dy * dy) <= reach * reach;
  } else {
    return fabsf(fmaf(region.a, point.x, fmaf(region.b, point.y, region.c))) <= reach;
  }
}

/// Bit k is `test(k)`, for each k below `count`. A whole word has a loop of its own, to be unrolled
/// or vectorised.
template <class Test>
ALIDADE_FN std::uint32_t bits_where(int count, const Test& test) {
  std::uint32_t bits = 0;
  if (count == matching::kWordRows) {
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int k = 0; k < matching::kWordRows; ++k) bits |= std::uint32_t{test(k)} << k;
  } else {
    for (int k = 0; k < count; ++k) bits |= std::uint32_t{test(k)} << k;
  }
  return bits;
}

template <Guide kGuide>
ALIDADE_FN std::uint32_t guided_bits(const OpenGate& job, const Query& query, std::int32_t first,
                                     int count) {
  const Region* regions = job.regions + query.portion->first_region;
  const Keypoint* points = query.portion->train_points;
  const float reach = job.reach;
  if (job.reversed) {
    const Keypoint point = points[query.in_portion()];
    regions += first;
    return bits_where(count, [&](int k) { return is_inside<kGuide>(regions[k], point, reach); });
  }
  const Region region = regions[query.in_portion()];
  points += first;
  return bits_where(count, [&](int k) { return is_inside<kGuide>(region, points[k], reach); });
}

/// The bytes from `place` on. A GPU reads a word only where it is aligned.
ALIDADE_FN std::uint32_t four_bytes_at(const std::uint8_t* place) {
#ifdef __CUDA_ARCH__
  if (reinterpret_cast<std::uintptr_t>(place) % 4 == 0) {
    return *reinterpret_cast<const std::uint32_t*>(place);
  }
#endif
  std::uint32_t bytes = 0;
  memcpy(&bytes, place, sizeof bytes);
  return bytes;
}

ALIDADE_FN std::uint32_t masked_bits(const Query& query, std::int32_t first, int count) {
  const Portion& portion = *query.portion;
  const std::int64_t step = portion.mask_train_step;
  const std::uint8_t* mask =
      portion.mask + query.in_portion() * portion.mask_query_step + first * step;
  if (step == 0) return *mask != 0 ? ~0U : 0;
  if (step != 1 || count < matching::kWordRows) {
    return bits_where(count, [&](int k) { return mask[k * step] != 0; });
  }
  std::uint32_t bits = 0;
  ALIDADE_UNROLL
  for (int k = 0; k < matching::kWordRows; k += 4) {
    const std::uint32_t bytes = four_bytes_at(mask + k);
    const std::uint32_t tops = (((bytes & 0x7F7F7F7FU) + 0x7F7F7F7FU) | bytes) & 0x80808080U;
    bits |= tops * 0x00204081U >> 28 << k;  // the product gathers the four top bits
  }
  return bits;
}

ALIDADE_FN void visit(const OpenGate& job, const Query& query) {
  for (std::int32_t first = query.tile.begin; first < query.tile.end;
       first += matching::kWordRows) {
    const std::int32_t left = query.tile.end - first;
    const int count = left < matching::kWordRows ? left : matching::kWordRows;
    std::uint32_t bits = ~0U >> (matching::kWordRows - count);
    if (query.portion->mask != nullptr) bits &= masked_bits(query, first, count);
    if (job.guide == Guide::kWindow) {
      bits &= guided_bits<Guide::kWindow>(job, query, first, count);
    } else if (job.guide == Guide::kEpipolar) {
      bits &= guided_bits<Guide::kEpipolar>(job, query, first, count);
    } else if (job.guide == Guide::kHomography) {
      bits &= guided_bits<Guide::kHomography>(job, query, first, count);
    }
    job.gate[query.word(first)] = bits;
  }
}

}  // namespace alidade::host::kernels
