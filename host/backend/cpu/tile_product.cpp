#include "host/backend/cpu/tile_product.hpp"

#include "host/backend/kernels/row.hpp"

namespace alidade::host {
namespace {

/// Holds `Vectors` by kProductColumns sums in registers.
template <int Width, int Vectors>
void subtract_patch(double* c, const double* a, const double* b, int depth) {
  using Vector = kernels::Lanes<double, Width>;
  constexpr std::int64_t kWidth = Width;
  Vector sums[kProductColumns][Vectors];
  ALIDADE_UNROLL
  for (int k = 0; k < kProductColumns * Vectors; ++k) {
    memcpy(&sums[k / Vectors][k % Vectors], c + k / Vectors * kTilePitch + k % Vectors * kWidth,
           sizeof(Vector));
  }
  for (int k = 0; k < depth; ++k, a += kTilePitch, b += kTilePitch) {
    Vector column[Vectors];
    ALIDADE_UNROLL
    for (int i = 0; i < Vectors; ++i) memcpy(&column[i], a + i * kWidth, sizeof(Vector));
    ALIDADE_UNROLL
    for (int j = 0; j < kProductColumns; ++j) {
      ALIDADE_UNROLL
      for (int i = 0; i < Vectors; ++i) sums[j][i] -= column[i] * b[j];
    }
  }
  ALIDADE_UNROLL
  for (int k = 0; k < kProductColumns * Vectors; ++k) {
    memcpy(c + k / Vectors * kTilePitch + k % Vectors * kWidth, &sums[k / Vectors][k % Vectors],
           sizeof(Vector));
  }
}

/// Takes bands of `Vectors` from `row` down, and what is left in thinner ones.
template <int Width, int Vectors>
void subtract_bands(const TileProduct& product, int row = 0) {
  constexpr int kBand = Width * Vectors;
  for (; row + kBand - Width < product.rows; row += kBand) {
    const int end = product.lower && row + kBand < product.columns ? row + kBand : product.columns;
    for (int column = 0; column < end; column += kProductColumns) {
      subtract_patch<Width, Vectors>(product.c + row + column * kTilePitch, product.a + row,
                                     product.b + column, product.depth);
    }
  }
  if constexpr (Vectors > 1) subtract_bands<Width, Vectors - 1>(product, row);
}

#ifdef __x86_64__
__attribute__((flatten, target("avx512f,fma"))) void subtract_avx512(const TileProduct& product) {
  subtract_bands<8, 4>(product);
}

__attribute__((flatten, target("avx2,fma"))) void subtract_avx2(const TileProduct& product) {
  subtract_bands<4, 3>(product);
}
#endif

}  // namespace

void subtract(const TileProduct& product) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return subtract_avx512(product);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return subtract_avx2(product);
  }
#endif
  subtract_bands<2, 3>(product);
}

}  // namespace alidade::host
