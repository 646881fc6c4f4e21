/// Finding one's way in a matcher's call: tasks, strips, segments and words of bits.
#pragma once

#include <cstdint>

#include <alidade/matching/keys.hpp>

namespace alidade::matching {

constexpr int kStrip = ALIDADE_STRIP;
/// The train rows that share a word of bits.
constexpr int kWordRows = 32;

ALIDADE_FN std::int32_t words_for(std::int32_t rows) {
  return static_cast<std::int32_t>((std::int64_t{rows} + kWordRows - 1) / kWordRows);
}

/// Tasks as a kernel can hold them. `Task` is alidade_match_task or starts with one.
template <class Task>
struct Tasks {
  Task first;
  const Task* all;
  std::int32_t count;

  [[nodiscard]] ALIDADE_FN const Task& operator[](std::int32_t index) const {
    if (index == 0) return first;
    return *reinterpret_cast<const Task*>(reinterpret_cast<const char*>(all) +
                                          std::int64_t{index} * first.struct_size);
  }

  /// The last task whose `start`, which ascends, is at most `value`.
  template <class Start>
  [[nodiscard]] ALIDADE_FN const Task& last_up_to(std::int64_t value, const Start& start) const {
    std::int32_t low = 0;
    for (std::int32_t high = count; high - low > 1;) {
      const std::int32_t middle = low + (high - low) / 2;
      (start((*this)[middle]) <= value ? low : high) = middle;
    }
    return (*this)[low];
  }
  [[nodiscard]] ALIDADE_FN const Task& of_strip(std::int32_t strip) const {
    return last_up_to(strip, [](const Task& task) { return task.first_strip; });
  }
};

struct Rows {
  const char* first;
  std::int64_t pitch;

  template <class T = char>
  [[nodiscard]] ALIDADE_FN const T* at(std::int64_t row) const {
    return reinterpret_cast<const T*>(first + row * pitch);
  }
};

/// One strip of queries against one segment of their train rows, which may be empty.
struct Tile {
  Rows queries;  ///< From the strip's first.
  Rows trains;   ///< From the task's first.
  std::int32_t query_count;
  std::int32_t begin, end;  ///< Train rows. Unless there are none, `begin` starts a word.
  std::int64_t first_word;

  ALIDADE_FN Tile(const alidade_match_task& task, std::int32_t strip, std::int32_t segment,
                  std::int32_t segments) {
    const std::int64_t own_strip = strip - task.first_strip;
    const std::int64_t words = words_for(task.train_count);
    const std::int64_t length =
        std::int64_t{(words_for(task.train_count) - 1) / segments + 1} * kWordRows;
    const auto at_most = [](std::int64_t value, std::int32_t most) {
      return value < most ? static_cast<std::int32_t>(value) : most;
    };
    queries = {static_cast<const char*>(task.queries) + own_strip * kStrip * task.query_pitch,
               task.query_pitch};
    trains = {static_cast<const char*>(task.trains), task.train_pitch};
    query_count = at_most(task.query_count - own_strip * kStrip, kStrip);
    begin = at_most(segment * length, task.train_count);
    end = at_most((segment + 1) * length, task.train_count);
    first_word = task.first_word + own_strip * words * kStrip;
  }

  /// Where the bit of a query of the strip and a train row is.
  [[nodiscard]] ALIDADE_FN std::int64_t word(std::int32_t query, std::int32_t train) const {
    return first_word + std::int64_t{train / kWordRows} * kStrip + query;
  }
};

/// A call as a kernel can hold it. Tile number i is strip i % strips in segment i / strips.
struct Sweep : alidade_match_call {
  Tasks<alidade_match_task> list;

  explicit Sweep(const alidade_match_call& call)
      : alidade_match_call(call), list{*call.first_task, call.tasks, call.count} {}

  [[nodiscard]] ALIDADE_FN std::int32_t tile_count() const { return strips * segments; }
  [[nodiscard]] ALIDADE_FN Tile tile(std::int32_t number) const {
    return {list.of_strip(number % strips), number % strips, number / strips, segments};
  }
  /// These two start at the tile's first query.
  [[nodiscard]] ALIDADE_FN TwoBest* best_of(std::int32_t tile) const {
    return reinterpret_cast<TwoBest*>(keys) + std::int64_t{tile} * kStrip;
  }
  [[nodiscard]] ALIDADE_FN const Key* bounds_of(std::int32_t tile) const {
    return bounds + std::int64_t{tile % strips} * kStrip;
  }
};

enum class Goal : std::uint8_t { kNearest, kMark };

}  // namespace alidade::matching
