/// Items grouped by an integer key.
#pragma once

#include <cstdint>

#include <alidade/portable.hpp>

namespace alidade::kernel {

/// Afterwards the items with key k are `order[starts[k]]` up to `order[starts[k + 1]]`, ascending.
struct Grouping {
  const std::int32_t* keys;  ///< From 0 to below `key_count`.
  std::int32_t count;
  std::int32_t key_count;
  std::int32_t* order;   ///< Out: `count` values.
  std::int32_t* starts;  ///< Out: `key_count + 1` values.
};

/// Numbers items in order.
struct CountUp {
  std::int32_t* values;
  std::int32_t first = 0;

  ALIDADE_FN void operator()(std::int64_t i) const {
    values[i] = first + static_cast<std::int32_t>(i);
  }
};

/// The first of `count` places for which `below` is false; it is true for all before that one.
template <class Below>
ALIDADE_FN std::int32_t partition_point(std::int32_t count, const Below& below) {
  std::int32_t first = 0;
  while (count > 0) {
    const std::int32_t half = count / 2;
    const bool skip = below(first + half);
    first += skip ? count - half : 0;
    count = half;
  }
  return first;
}

/// Run for each key and one more, this finds where each begins among sorted keys.
struct FindStart {
  const std::int32_t* sorted_keys;
  std::int32_t count;
  std::int32_t* starts;
  std::int32_t first_key = 0;

  ALIDADE_FN void operator()(std::int64_t key) const {
    starts[key] =
        partition_point(count, [&](std::int32_t i) { return sorted_keys[i] < first_key + key; });
  }
};

}  // namespace alidade::kernel
