/// Loads the next 16 bytes' worth of elements from arrays of any strides. Nothing outside the
/// elements is read. These know only an element's size, and stay out of line to compile quickly.
#pragma once

#include <cstdint>

#include <alidade/reduction/tasks.hpp>

namespace alidade::reduction::cuda {

using Packet = uint4;
constexpr int kPacketBytes = sizeof(Packet);

struct Fetched {
  Packet a, b;
  std::uint32_t chosen;  ///< A bit for each element that counts.
};

template <class Word>
__device__ __noinline__ Packet gather(const alidade_layout& layout, std::int64_t index, int count) {
  unsigned __int128 words = 0;
  Cursor from(layout, index);
#pragma unroll 1
  for (int k = 0; k < count; ++k, from.advance(1)) {
    words |= static_cast<unsigned __int128>(__ldg(from.at<Word>())) << (8 * sizeof(Word) * k);
  }
  Packet packet;
  memcpy(&packet, &words, sizeof packet);
  return packet;
}

__device__ __noinline__ inline std::uint32_t mask_bits(const alidade_layout& mask,
                                                       std::int64_t index, int count) {
  std::uint32_t bits = 0;
  Cursor from(mask, index);
#pragma unroll 1
  for (int k = 0; k < count;) {
    const int run = static_cast<int>(min(from.left(), std::int64_t{count - k}));
    const std::int64_t stride = from.stride();
    if (stride == 0) {
      if (__ldg(from.at()) != 0) bits |= ((1U << run) - 1) << k;
    } else {
#pragma unroll 4
      for (int i = 0; i < run; ++i)
        bits |= (__ldg(from.at() + i * stride) != 0 ? 1U : 0U) << (k + i);
    }
    k += run;
    if (k < count) from.advance(run);
  }
  return bits;
}

/// A packet at any address, as the four or five aligned words that cover it.
class Covering {
 public:
  __device__ explicit Covering(const char* at)
      : skew_(static_cast<int>(reinterpret_cast<std::uintptr_t>(at) % 4)) {
    const auto* first = reinterpret_cast<const std::uint32_t*>(at - skew_);
    for (int k = 0; k < 4; ++k) words_[k] = __ldg(first + k);
    words_[4] = skew_ != 0 ? __ldg(first + 4) : 0;
  }

  /// Whether all those words lie in the cursor's row.
  template <int Size>
  __device__ static bool fits(const Cursor& from) {
    const int skew = static_cast<int>(reinterpret_cast<std::uintptr_t>(from.at()) % 4);
    return from.stride() == Size && from.column() >= skew / Size &&
           from.left() >= (kPacketBytes + (4 - skew) % 4) / Size;
  }

  [[nodiscard]] __device__ Packet packet() const { return {word(0), word(1), word(2), word(3)}; }

 private:
  [[nodiscard]] __device__ std::uint32_t word(int k) const {
    return __funnelshift_r(words_[k], words_[k + 1], 8 * skew_);
  }

  int skew_;
  std::uint32_t words_[5];
};

__device__ inline bool are_aligned(const void* a, const void* b) {
  return (reinterpret_cast<std::uintptr_t>(a) | reinterpret_cast<std::uintptr_t>(b)) %
             kPacketBytes ==
         0;
}

/// `count` elements from `index` on, at most a packet's. Both arrays' loads are in flight at once.
template <class Word, bool kPaired>
__device__ __noinline__ Fetched fetch(const alidade_reduce_task& task, std::int64_t index,
                                      int count) {
  constexpr int kSize = sizeof(Word);
  Fetched got;
  const Cursor a(task.a, index);
  const Cursor b = kPaired ? Cursor(task.b, index) : a;
  if (count < kPacketBytes / kSize || !Covering::fits<kSize>(a) || !Covering::fits<kSize>(b)) {
    got.a = gather<Word>(task.a, index, count);
    got.b = kPaired ? gather<Word>(task.b, index, count) : got.a;
  } else if (are_aligned(a.at(), b.at())) {
    got.a = __ldg(a.at<Packet>());
    got.b = __ldg(b.at<Packet>());
  } else {
    const Covering around_a(a.at()), around_b(b.at());
    got.a = around_a.packet();
    got.b = around_b.packet();
  }
  got.chosen = task.mask.data != nullptr ? mask_bits(task.mask, index, count) : (1U << count) - 1;
  return got;
}

}  // namespace alidade::reduction::cuda
