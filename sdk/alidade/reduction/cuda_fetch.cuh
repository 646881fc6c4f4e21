/// Loads the next 16 bytes' worth of elements from arrays of any strides. Nothing outside the
/// elements is read. These know only an element's size, and the rare cases stay out of line.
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

/// Stays where it is written. A plain load is moved down to its use, behind the others' latency.
__device__ __forceinline__ Packet load_now(const Packet* from) {
  Packet packet;
  asm volatile("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(packet.x), "=r"(packet.y), "=r"(packet.z), "=r"(packet.w)
               : "l"(from));
  return packet;
}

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
template <int Size>
class Covering {
 public:
  __device__ explicit Covering(const char* at) : skew_(skew_of(at)) {
    const auto* first = reinterpret_cast<const std::uint32_t*>(at - skew_);
    for (int k = 0; k < 4; ++k) words_[k] = __ldg(first + k);
    words_[4] = skew_ != 0 ? __ldg(first + 4) : 0;
  }

  /// Whether all those words lie in the cursor's row.
  __device__ static bool fits(const Cursor& from) {
    const int skew = skew_of(from.at());
    return from.stride() == Size && from.column() >= skew / Size &&
           from.left() >= (kPacketBytes + (4 - skew) % 4) / Size;
  }

  [[nodiscard]] __device__ Packet packet() const { return {word(0), word(1), word(2), word(3)}; }

 private:
  __device__ static int skew_of(const char* at) {
    return Size < 4 ? static_cast<int>(reinterpret_cast<std::uintptr_t>(at) % 4) : 0;
  }
  [[nodiscard]] __device__ std::uint32_t word(int k) const {
    return __funnelshift_r(words_[k], words_[k + 1], 8 * skew_);
  }

  int skew_;
  std::uint32_t words_[5];
};

/// An array of packed rows, as nearly every image is. A place in it takes one 32-bit division,
/// where a Cursor's arithmetic would leave the memory idle for a third of the time.
template <int Size>
class Rows {
 public:
  static constexpr int kCount = kPacketBytes / Size;

  __device__ explicit Rows(const alidade_layout& layout) : layout_(&layout) {}

  /// Whether the array is such, with all indices below 2^31 in steps of `unit` elements.
  [[nodiscard]] __device__ bool serves(int unit) const {
    return layout_->rank <= 2 && layout_->strides[0] == Size &&
           layout_->extents[0] * layout_->extents[1] / unit <= INT32_MAX;
  }
  [[nodiscard]] __device__ bool has_aligned_packets() const {
    const std::int64_t offsets =
        layout_->rank > 1 ? layout_->extents[0] * Size | layout_->strides[1] : 0;
    return serves(kCount) &&
           (reinterpret_cast<std::uintptr_t>(layout_->data) | offsets) % kPacketBytes == 0;
  }

  /// Needs has_aligned_packets().
  [[nodiscard]] __device__ const Packet* packet(std::uint32_t index) const {
    const auto width =
        static_cast<std::uint32_t>(static_cast<std::uint64_t>(layout_->extents[0]) / kCount);
    return reinterpret_cast<const Packet*>(start_of(index / width)) + index % width;
  }

  /// Where a packet that starts at this element can be read by Covering; or null. Needs serves(1).
  [[nodiscard]] __device__ const char* inner_place(std::uint32_t index) const {
    constexpr std::uint32_t kMargin = 3 / Size;
    const auto width = static_cast<std::uint32_t>(layout_->extents[0]);
    const std::uint32_t row = index / width, column = index - row * width;
    if (column + 1 <= kMargin || column + kCount + kMargin > width) return nullptr;
    return start_of(row) + std::uint64_t{column} * Size;
  }

 private:
  [[nodiscard]] __device__ const char* start_of(std::uint32_t row) const {
    return static_cast<const char*>(layout_->data) + row * layout_->strides[1];
  }

  const alidade_layout* layout_;
};

/// `count` elements from `index` on, at most a packet's. Both arrays' loads are in flight at once.
template <class Word, bool kPaired>
__device__ __noinline__ Fetched fetch_anywhere(const alidade_reduce_task& task, std::int64_t index,
                                               int count) {
  constexpr int kSize = sizeof(Word);
  Fetched got{};
  const Cursor a(task.a, index);
  const Cursor b = kPaired ? Cursor(task.b, index) : a;
  if (count < kPacketBytes / kSize || !Covering<kSize>::fits(a) || !Covering<kSize>::fits(b)) {
    got.a = gather<Word>(task.a, index, count);
    got.b = kPaired ? gather<Word>(task.b, index, count) : got.a;
  } else {
    const Covering<kSize> around_a(a.at()), around_b(b.at());
    got.a = around_a.packet();
    got.b = around_b.packet();
  }
  return got;
}

/// `in_rows` says that Rows serves both arrays.
template <class Word, bool kPaired>
__device__ __forceinline__ Fetched fetch(const alidade_reduce_task& task, bool in_rows,
                                         std::int64_t index, int count) {
  using Packed = Rows<sizeof(Word)>;
  const char* a = in_rows ? Packed(task.a).inner_place(index) : nullptr;
  const char* b = in_rows && kPaired ? Packed(task.b).inner_place(index) : a;
  Fetched got;
  if (a != nullptr && b != nullptr) {
    const Covering<sizeof(Word)> around_a(a), around_b(b);
    got = {around_a.packet(), around_b.packet(), 0};
  } else {
    got = fetch_anywhere<Word, kPaired>(task, index, count);
  }
  got.chosen = task.mask.data != nullptr ? mask_bits(task.mask, index, count) : (1U << count) - 1;
  return got;
}

}  // namespace alidade::reduction::cuda
