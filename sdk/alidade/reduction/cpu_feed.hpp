/// Turns arrays of any strides, and their mask, into packed runs. It knows only an element's size,
/// so it is compiled four times however many reductions there are.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include <alidade/reduction/tasks.hpp>

namespace alidade::reduction::cpu {

/// Every run but the last is a multiple of this, so that an element's lane is the same wherever
/// the rows end.
constexpr std::int64_t kMostLanes = 64;

struct Sink {
  void* state;
  void (*add)(void* state, const void* a, const void* b, std::int64_t count);
};

template <int Size>
void gather(Cursor& cursor, std::int64_t count, char* to) {
  Cursor from = cursor;  // a copy cannot alias the output
  const std::int64_t stride = from.stride();
  while (count > 0) {
    // Rows as short as a pixel's channels are copied a channel at a time.
    if (const std::int64_t width = from.left(); width < 8 && from.column() == 0) {
      const std::int64_t rows = std::min(count / width, from.rows_after()), pitch = from.pitch();
      for (std::int64_t c = 0; c < width; ++c) {
        const char* first = from.at() + c * stride;
        for (std::int64_t r = 0; r < rows; ++r)
          std::memcpy(to + (r * width + c) * Size, first + r * pitch, Size);
      }
      from.skip_rows(rows);
      to += rows * width * Size;
      count -= rows * width;
    }
    const std::int64_t run = std::min(count, from.left());
    if (stride == Size && run >= 8) {
      std::memcpy(to, from.at(), run * Size);
    } else {
      for (std::int64_t i = 0; i < run; ++i)
        std::memcpy(to + i * Size, from.at() + i * stride, Size);
    }
    from.advance(run);
    to += run * Size;
    count -= run;
  }
  cursor = from;
}

template <int Bytes>
void move_both(char* a, char* b, std::int64_t from, std::int64_t to) {
  char moved[Bytes];  // unlike memmove, this is inlined
  std::memcpy(moved, a + from, Bytes);
  std::memcpy(a + to, moved, Bytes);
  std::memcpy(moved, b + from, Bytes);
  std::memcpy(b + to, moved, Bytes);
}

/// Moves the elements whose byte is not 0 to the front, and returns their number.
template <int Size>
std::int64_t compact(const char* mask, std::int64_t count, char* a, char* b) {
  constexpr std::int64_t kGroup = 8;
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  std::int64_t kept = 0;
  for (std::int64_t first = 0; first < count; first += kGroup) {
    // Most of a mask is in regions, where a whole group is in or out.
    if (first + kGroup <= count) {
      std::uint64_t group = 0;
      std::memcpy(&group, mask + first, kGroup);
      if (group == 0) continue;
      if (((group - kOnes) & ~group & kOnes << 7) == 0) {
        move_both<kGroup * Size>(a, b, first * Size, kept * Size);
        kept += kGroup;
        continue;
      }
    }
    for (std::int64_t i = first; i < std::min(first + kGroup, count); ++i) {
      move_both<Size>(a, b, i * Size, kept * Size);
      kept += mask[i] != 0 ? 1 : 0;
    }
  }
  return kept;
}

/// Gives the sink the chosen elements from `begin` to below `end`, and returns their number.
template <int Size>
__attribute__((noinline)) std::int64_t feed(const alidade_reduce_task& task, std::int64_t begin,
                                            std::int64_t end, const Sink& sink) {
  constexpr std::int64_t kChunk = 512;
  const bool masked = task.mask.data != nullptr;
  const bool in_place = !masked && task.a.strides[0] == Size && task.b.strides[0] == Size &&
                        std::min(task.a.extents[0], task.b.extents[0]) >= 2 * kMostLanes;
  alignas(64) char held_a[(kChunk + kMostLanes) * Size];
  alignas(64) char held_b[(kChunk + kMostLanes) * Size];
  char chosen[kChunk];
  Cursor a(task.a, begin), b(task.b, begin), mask(masked ? task.mask : task.a, begin);
  std::int64_t held = 0, total = 0;
  for (std::int64_t left = end - begin; left > 0;) {
    const std::int64_t run = std::min({left, a.left(), b.left()}) / kMostLanes * kMostLanes;
    if (in_place && run > 0) {
      sink.add(sink.state, a.at(), b.at(), run);
      a.advance(run);
      b.advance(run);
      left -= run;
      total += run;
      continue;
    }
    std::int64_t count = std::min(left, in_place ? kMostLanes : kChunk);
    left -= count;
    gather<Size>(a, count, held_a + held * Size);
    gather<Size>(b, count, held_b + held * Size);
    if (masked) {
      gather<1>(mask, count, chosen);
      count = compact<Size>(chosen, count, held_a + held * Size, held_b + held * Size);
    }
    total += count;
    held += count;
    const std::int64_t ready = left > 0 ? held / kMostLanes * kMostLanes : held;
    sink.add(sink.state, held_a, held_b, ready);
    held -= ready;
    if (held == 0) continue;
    std::memmove(held_a, held_a + ready * Size, held * Size);
    std::memmove(held_b, held_b + ready * Size, held * Size);
  }
  return total;
}

}  // namespace alidade::reduction::cpu
