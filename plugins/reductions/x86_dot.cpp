#include "x86_dot.hpp"

#include <cstring>
#include <type_traits>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f")))
#define VNNI __attribute__((target("avx2,avx512f,avx512bw,avx512vnni")))

namespace alidade::reductions {
#ifdef __x86_64__
namespace {

template <class T, class Vector>
AVX2 std::int64_t add_lanes(const Vector& vector) {
  T lanes[sizeof vector / sizeof(T)];
  std::memcpy(lanes, &vector, sizeof vector);
  std::uint64_t sum = 0;
  for (const T lane : lanes) sum += lane;
  return static_cast<std::int64_t>(sum);
}

/// Sums of 32-bit values that wrap, and of their upper halves, which say how often they did.
struct WideSum {
  __m256i wrapped{}, upper{};

  AVX2 void add(__m256i values) {
    wrapped = _mm256_add_epi32(wrapped, values);
    upper = _mm256_add_epi32(upper, _mm256_srai_epi32(values, 16));
  }
  [[nodiscard]] AVX2 std::int64_t total() const {
    return add_lanes<std::int32_t>(upper) * 65536 +
           add_lanes<std::uint32_t>(_mm256_sub_epi32(wrapped, _mm256_slli_epi32(upper, 16)));
  }
};

template <bool kSigned>
struct Bytes {
  __m256i sums{};

  AVX2 static __m256i odd(__m256i x) {
    return kSigned ? _mm256_srai_epi16(x, 8) : _mm256_srli_epi16(x, 8);
  }
  AVX2 static __m256i even(__m256i x) {
    return kSigned ? odd(_mm256_slli_epi16(x, 8)) : _mm256_and_si256(x, _mm256_set1_epi16(0xFF));
  }
  AVX2 void add(__m256i a, __m256i b) {
    sums = _mm256_add_epi32(sums, _mm256_add_epi32(_mm256_madd_epi16(even(a), even(b)),
                                                   _mm256_madd_epi16(odd(a), odd(b))));
  }
  [[nodiscard]] AVX2 Int128 total(std::int64_t /*count*/) const {
    return add_lanes<std::int32_t>(sums);
  }
};

/// Unsigned elements are moved down by 2^15, and the plain sums make up for that.
template <bool kSigned>
struct Shorts {
  WideSum products;
  __m256i plain{};

  AVX2 void add(__m256i a, __m256i b) {
    if constexpr (!kSigned) {
      const __m256i ones = _mm256_set1_epi16(1);
      a = _mm256_xor_si256(a, _mm256_set1_epi16(INT16_MIN));
      b = _mm256_xor_si256(b, _mm256_set1_epi16(INT16_MIN));
      plain = _mm256_add_epi32(
          plain, _mm256_add_epi32(_mm256_madd_epi16(a, ones), _mm256_madd_epi16(b, ones)));
    }
    // Two products can make 2^31, so one is taken off each pair.
    products.add(_mm256_sub_epi32(_mm256_madd_epi16(a, b), _mm256_set1_epi32(1)));
  }
  [[nodiscard]] AVX2 Int128 total(std::int64_t count) const {
    const std::int64_t moved = kSigned ? 0 : add_lanes<std::int32_t>(plain) * 32768 + (count << 30);
    return products.total() + count / 2 + moved;
  }
};

/// Like WideSum, for 64-bit products and their top 16 bits, which are in the odd lanes of `tops`.
template <bool kSigned>
struct Words {
  __m256i wrapped{}, tops{};

  AVX2 static __m256i products(__m256i a, __m256i b) {
    return kSigned ? _mm256_mul_epi32(a, b) : _mm256_mul_epu32(a, b);
  }
  AVX2 static __m256i top(__m256i x) {
    return kSigned ? _mm256_srai_epi32(x, 16) : _mm256_srli_epi32(x, 16);
  }
  AVX2 void add(__m256i a, __m256i b) {
    const __m256i even = products(a, b);
    const __m256i odd = products(_mm256_shuffle_epi32(a, 0xF5), _mm256_shuffle_epi32(b, 0xF5));
    wrapped = _mm256_add_epi64(wrapped, _mm256_add_epi64(even, odd));
    tops = _mm256_add_epi32(tops, _mm256_add_epi32(top(even), top(odd)));
  }
  [[nodiscard]] AVX2 Int128 total(std::int64_t /*count*/) const {
    const Int128 upper = Int128{add_lanes<std::int32_t>(_mm256_srli_epi64(tops, 32))} << 48;
    return upper + static_cast<std::uint64_t>(add_lanes<std::uint64_t>(wrapped) - upper);
  }
};

template <class Element>
AVX2 PartialDot avx2_dot(const Element* a, const Element* b, std::int64_t count) {
  constexpr bool kSigned = std::is_signed_v<Element>;
  constexpr std::int64_t kStep = sizeof(__m256i) / sizeof(Element);
  std::conditional_t<sizeof(Element) == 1, Bytes<kSigned>,
                     std::conditional_t<sizeof(Element) == 2, Shorts<kSigned>, Words<kSigned>>>
      sums;
  const std::int64_t whole = count / kStep * kStep;
#pragma GCC unroll 2
  for (std::int64_t i = 0; i < whole; i += kStep) {
    sums.add(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(a + i)),
             _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b + i)));
  }
  return {sums.total(whole), whole};
}

/// The instruction multiplies unsigned bytes by signed ones. So `a` is moved by 128 to the other
/// kind, and the plain sum of `b` makes up for that.
template <bool kSigned>
struct VnniBytes {
  __m512i products{}, excess{};

  VNNI static __m512i fold(__m512i sums, __m512i moved, __m512i b) {
    return kSigned ? _mm512_dpbusd_epi32(sums, moved, b) : _mm512_dpbusd_epi32(sums, b, moved);
  }
  VNNI void add(__m512i a, __m512i b) {
    const __m512i tops = _mm512_set1_epi8(INT8_MIN);
    products = fold(products, _mm512_xor_si512(a, tops), b);
    excess = fold(excess, tops, b);
  }
  [[nodiscard]] VNNI Int128 total(std::int64_t /*count*/) const {
    return add_lanes<std::int32_t>(_mm512_sub_epi32(products, excess));
  }
};

/// Sums the two halves of each product apart. One that is unsigned is moved down by 2^15.
template <bool kSigned>
struct VnniShorts {
  __m512i lower{}, upper{};

  VNNI void add(__m512i a, __m512i b) {
    const __m512i ones = _mm512_set1_epi16(1), tops = _mm512_set1_epi16(INT16_MIN);
    const __m512i high =
        kSigned ? _mm512_mulhi_epi16(a, b) : _mm512_xor_si512(_mm512_mulhi_epu16(a, b), tops);
    lower = _mm512_dpwssd_epi32(lower, _mm512_xor_si512(_mm512_mullo_epi16(a, b), tops), ones);
    upper = _mm512_dpwssd_epi32(upper, high, ones);
  }
  [[nodiscard]] VNNI Int128 total(std::int64_t count) const {
    const std::int64_t moved = count << 15;
    return (add_lanes<std::int32_t>(upper) + (kSigned ? 0 : moved)) * 65536 +
           add_lanes<std::int32_t>(lower) + moved;
  }
};

/// A first load, and then one whole turn of the loop.
constexpr std::size_t kLeastVnniBytes = 3 * sizeof(__m512i);

template <class Element>
VNNI PartialDot vnni_dot(const Element* a, const Element* b, std::int64_t count) {
  constexpr bool kSigned = std::is_signed_v<Element>;
  constexpr std::int64_t kStep = sizeof(__m512i) / sizeof(Element);
  // One alone would wait for its own last sum.
  std::conditional_t<sizeof(Element) == 1, VnniBytes<kSigned>, VnniShorts<kSigned>> even, odd;
  // Loads that straddle cache lines are slower, so the first stops at the end of a's line.
  const std::int64_t head = -reinterpret_cast<std::uintptr_t>(a) % sizeof(__m512i);
  const __mmask64 bytes = (std::uint64_t{1} << head) - 1;
  even.add(_mm512_maskz_loadu_epi8(bytes, a), _mm512_maskz_loadu_epi8(bytes, b));
  std::int64_t i = head / sizeof(Element), each = 0;
  for (; i + 2 * kStep <= count; i += 2 * kStep, each += kStep) {
    even.add(_mm512_loadu_si512(a + i), _mm512_loadu_si512(b + i));
    odd.add(_mm512_loadu_si512(a + i + kStep), _mm512_loadu_si512(b + i + kStep));
  }
  const PartialDot rest = avx2_dot(a + i, b + i, count - i);
  return {even.total(kStep + each) + odd.total(each) + rest.sum, i + rest.count};
}

/// With a mask, since GCC 12 warns of its own header's form without one.
AVX512 __m512d widened(const float* eight) {
  return _mm512_maskz_cvtps_pd(0xFF, _mm256_loadu_ps(eight));
}

AVX512 void avx512_rounds(const float* a, const float* b, std::int64_t count, Lanes& lanes) {
  __m512d sums[std::extent_v<Lanes> / 8];
  std::memcpy(sums, lanes, sizeof sums);
  for (std::int64_t i = 0; i < count;) {
    for (__m512d& sum : sums) {
      sum += widened(a + i) * widened(b + i);
      i += 8;
    }
  }
  std::memcpy(lanes, sums, sizeof sums);
}

}  // namespace
#endif

template <class Element>
PartialDot x86_dot([[maybe_unused]] const Element* a, [[maybe_unused]] const Element* b,
                   [[maybe_unused]] std::int64_t count) {
#ifdef __x86_64__
  if constexpr (sizeof(Element) <= 2) {
    if (count * sizeof(Element) >= kLeastVnniBytes && __builtin_cpu_supports("avx512vnni"))
      return vnni_dot(a, b, count);
  }
  if (__builtin_cpu_supports("avx2")) return avx2_dot(a, b, count);
#endif
  return {0, 0};
}

bool x86_rounds([[maybe_unused]] const float* a, [[maybe_unused]] const float* b,
                [[maybe_unused]] std::int64_t count, [[maybe_unused]] Lanes& lanes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) {
    avx512_rounds(a, b, count, lanes);
    return true;
  }
#endif
  return false;
}

template PartialDot x86_dot(const std::int8_t*, const std::int8_t*, std::int64_t);
template PartialDot x86_dot(const std::uint8_t*, const std::uint8_t*, std::int64_t);
template PartialDot x86_dot(const std::int16_t*, const std::int16_t*, std::int64_t);
template PartialDot x86_dot(const std::uint16_t*, const std::uint16_t*, std::int64_t);
template PartialDot x86_dot(const std::int32_t*, const std::int32_t*, std::int64_t);
template PartialDot x86_dot(const std::uint32_t*, const std::uint32_t*, std::int64_t);

}  // namespace alidade::reductions
