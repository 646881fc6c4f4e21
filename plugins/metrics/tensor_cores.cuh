// The tensor cores' instructions, by units of 16 bytes along a row.
//
// A lane is in quad g = lane / 4, at place c = lane % 4. It holds word c of a unit: of rows g and
// g + 8 as a query operand, and of row g as a train operand. Its four sums are those of query g,
// then g + 8, with the train rows 2c and 2c + 1.
#pragma once

#include <cstdint>

namespace alidade::metrics {

using Unit = uint4;

using Fragments = std::uint32_t[4];

/// Each lane names a unit. Word i is then the lane's word of the unit that lane 8 i + g named.
__device__ __forceinline__ void load_fragments(const Unit* named, Fragments& words) {
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(named));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(address)
               : "memory");
}

struct Operands {
  std::uint32_t upper_query, lower_query, train;
};

// An instruction's name has to be part of a string literal.
#define ALIDADE_MULTIPLY_ONE(name, kind, sums, x)                              \
  asm("mma.sync.aligned." name " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" \
      : kind((sums)[0]), kind((sums)[1]), kind((sums)[2]), kind((sums)[3])     \
      : "r"((x).upper_query), "r"((x).lower_query), "r"((x).train))
#define ALIDADE_MULTIPLY_TWO(name, kind, sums, x, y)                                            \
  asm("mma.sync.aligned." name " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"         \
      : kind((sums)[0]), kind((sums)[1]), kind((sums)[2]), kind((sums)[3])                      \
      : "r"((x).upper_query), "r"((x).lower_query), "r"((y).upper_query), "r"((y).lower_query), \
        "r"((x).train), "r"((y).train))

/// Only in code for sm_80 and later.
struct BitProducts {
  using Sum = std::int32_t;
  static constexpr auto kMessage = "matching with 1-bit tensor cores";

  __device__ static void add([[maybe_unused]] Sum (&sums)[4], [[maybe_unused]] Operands x) {
#if __CUDA_ARCH__ >= 800
    ALIDADE_MULTIPLY_ONE("m16n8k128.row.col.s32.b1.b1.s32.and.popc", "+r", sums, x);
#endif
  }
  __device__ static void add([[maybe_unused]] Sum (&sums)[4], [[maybe_unused]] Operands x,
                             [[maybe_unused]] Operands y) {
#if __CUDA_ARCH__ >= 800
    ALIDADE_MULTIPLY_TWO("m16n8k256.row.col.s32.b1.b1.s32.and.popc", "+r", sums, x, y);
#endif
  }
};

struct ByteProducts {
  using Sum = std::int32_t;
  static constexpr auto kMessage = "matching with 8-bit tensor cores";

  __device__ static void add(Sum (&sums)[4], Operands x) {
    for (int half = 0; half < 4; half += 2) {
      asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
          : "+r"(sums[half]), "+r"(sums[half + 1])
          : "r"(half == 0 ? x.upper_query : x.lower_query), "r"(x.train));
    }
  }
  __device__ static void add(Sum (&sums)[4], Operands x, Operands y) {
#if __CUDA_ARCH__ >= 800
    ALIDADE_MULTIPLY_TWO("m16n8k32.row.col.s32.u8.u8.s32", "+r", sums, x, y);
#else
    add(sums, x);
    add(sums, y);
#endif
  }
};

struct HalfProducts {
  using Sum = float;
  static constexpr auto kMessage = "matching with estimates from 16-bit tensor cores";

  __device__ static void add(Sum (&sums)[4], Operands x) {
    ALIDADE_MULTIPLY_ONE("m16n8k8.row.col.f32.f16.f16.f32", "+f", sums, x);
  }
  __device__ static void add(Sum (&sums)[4], Operands x, Operands y) {
#if __CUDA_ARCH__ >= 800
    ALIDADE_MULTIPLY_TWO("m16n8k16.row.col.f32.f16.f16.f32", "+f", sums, x, y);
#else
    add(sums, x);
    add(sums, y);
#endif
  }
};

#undef ALIDADE_MULTIPLY_ONE
#undef ALIDADE_MULTIPLY_TWO

}  // namespace alidade::metrics
