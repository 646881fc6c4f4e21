/// The vector instructions that a sweep's loops are compiled for, and the choice between them.
#pragma once

#include <cstdint>

#include <alidade/plugin/matcher.h>

/// A product is fused with a sum only where a metric calls fmaf. Otherwise its bits would depend on
/// the form, and on which of the loops scored a pair. The other two passes would move a fold's sums
/// out of registers, which costs it a third of its speed.
#ifdef __clang__
#define ALIDADE_CPU_LOOP __attribute__((noinline, flatten))
#else
#define ALIDADE_CPU_LOOP \
  __attribute__((        \
      noinline, flatten, \
      optimize("fp-contract=off", "no-loop-unroll-and-jam", "no-tree-loop-distribute-patterns")))
#endif

#define ALIDADE_TARGET_AVX2 __attribute__((target("avx2,fma,bmi,popcnt")))
#define ALIDADE_TARGET_AVX512                                          \
  __attribute__((                                                      \
      target("avx2,fma,bmi,popcnt,avx512f,avx512bw,avx512dq,avx512vl," \
             "avx512vnni,avx512vpopcntdq")))

namespace alidade::matching::cpu {

/// Each form has the lanes of 32 bits in a vector, and the lanes and rows whose sums it can keep in
/// registers. `run` inlines all of `loop`, so that all of it is compiled for the form.
struct Plain {
  static constexpr int kVector = 8, kHeldLanes = 32, kHeldRows = 1;

  template <class Loop>
  ALIDADE_CPU_LOOP static void run(const Loop& loop) {
    loop(Plain{});
  }
};

#ifdef __x86_64__
struct Avx2 {
  static constexpr int kVector = 8, kHeldLanes = 16, kHeldRows = 4;

  template <class Loop>
  ALIDADE_CPU_LOOP ALIDADE_TARGET_AVX2 static void run(const Loop& loop) {
    loop(Avx2{});
  }
};

struct Avx512 {
  static constexpr int kVector = 16, kHeldLanes = 64, kHeldRows = 4;

  template <class Loop>
  ALIDADE_CPU_LOOP ALIDADE_TARGET_AVX512 static void run(const Loop& loop) {
    loop(Avx512{});
  }
};
#endif

/// The best form that this processor has, up to a ceiling.
class Form {
 public:
  explicit Form([[maybe_unused]] alidade_instructions ceiling) {
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("popcnt");
    const bool avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512vnni") &&
                        __builtin_cpu_supports("avx512vpopcntdq");
    if (!avx2 || ceiling == ALIDADE_PLAIN_INSTRUCTIONS) return;
    chosen_ = avx512 && ceiling != ALIDADE_AVX2 ? ALIDADE_AVX512 : ALIDADE_AVX2;
#endif
  }

  [[nodiscard]] const char* message() const {
    if (chosen_ == ALIDADE_AVX512) return "sweep with avx512 instructions";
    return chosen_ == ALIDADE_AVX2 ? "sweep with avx2 instructions"
                                   : "sweep with plain instructions";
  }

  /// Calls `loop(Plain{})`, `loop(Avx2{})` or `loop(Avx512{})`.
  template <class Loop>
  void run(const Loop& loop) const {
#ifdef __x86_64__
    if (chosen_ == ALIDADE_AVX512) return Avx512::run(loop);
    if (chosen_ == ALIDADE_AVX2) return Avx2::run(loop);
#endif
    Plain::run(loop);
  }

 private:
  alidade_instructions chosen_ = ALIDADE_PLAIN_INSTRUCTIONS;
};

}  // namespace alidade::matching::cpu
