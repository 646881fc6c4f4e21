// One query's way through the tree: nearest box first, and past all that cannot hold a neighbour.
#pragma once

#include <cstdint>
#include <cstring>

#include "tree.hpp"

namespace alidade::neighbours {

template <class Block, class T>
ALIDADE_FN T squared_gap(const Block& block, int lane, const Triple<T>& query) {
  return clouds::squared_length(block.gap(0, lane, query[0]), block.gap(1, lane, query[1]),
                                block.gap(2, lane, query[2]));
}

/// The children of a leaf or a node, handed out nearest first. A key is a distance's upper bits as
/// a float, above the lane. So the next child is one integer minimum, and none has to be struck
/// out.
template <class Crew, class T>
class NearestFirst {
 public:
  template <class Block>
  ALIDADE_FN void measure(const Block& block, const Triple<T>& query) {
    Crew::each_lane([&](int lane) {
      const T value = squared_gap(block, lane, query);
      squared[lane] = value;
      keys_[lane] = (bits_of(value) & ~kLaneBits) | lane;
    });
    from_ = 0;
  }

  /// The next lane, or -1 if all that are left are beyond `limit`.
  ALIDADE_FN int next(T limit) {
    const std::uint32_t from = from_;
    const std::uint32_t key = from + Crew::least([&](int lane) { return keys_[lane] - from; });
    if (key < from || key > (bits_of(limit) | kLaneBits)) return -1;
    from_ = key + 1;
    return static_cast<int>(key & kLaneBits);
  }

  typename Crew::template Lanes<T> squared;

 private:
  static constexpr std::uint32_t kLaneBits = Crew::kWidth - 1;

  ALIDADE_FN static std::uint32_t bits_of(T value) {
    const auto narrow = static_cast<float>(value);
    std::uint32_t bits = 0;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
  }

  typename Crew::template Lanes<std::uint32_t> keys_;
  std::uint32_t from_;
};

template <class T>
struct Candidate {
  T squared;
  std::int32_t row;
  std::uint32_t place;  ///< Among the leaves' points.

  ALIDADE_FN bool operator<(const Candidate& other) const {
    if constexpr (sizeof(T) == sizeof(float)) {
      return key() < other.key();
    } else {
      return squared < other.squared || (squared == other.squared && row < other.row);
    }
  }

 private:
  /// One comparison, for one branch in place of two.
  [[nodiscard]] ALIDADE_FN std::uint64_t key() const {
    std::uint32_t bits = 0;
    memcpy(&bits, &squared, sizeof bits);
    return std::uint64_t{bits} << 32 | static_cast<std::uint32_t>(row);
  }
};

/// Calls `visit(leaf's number)` for each leaf that may hold a point before `bound`, which that may
/// lower.
template <class Crew, class T, class Visit>
ALIDADE_FN void walk(const Tree& tree, const Triple<T>& query, const Candidate<T>& bound,
                     const Visit& visit) {
  constexpr std::uint32_t kWidth = Crew::kWidth;
  const auto node_at = [&](int level, std::uint32_t number) {
    return static_cast<const Node<T, kWidth>*>(tree.nodes[level]) + number;
  };
  NearestFirst<Crew, T> above[Tree::kMostHeight];
  NearestFirst<Crew, T> boxes;
  int level = tree.height - 1;
  std::uint32_t number = 0;
  boxes.measure(*node_at(level, number), query);
  for (;;) {
    const int lane = boxes.next(bound.squared);
    if (lane < 0) {
      if (++level == tree.height) return;
      number /= kWidth;
      boxes = above[level];
      continue;
    }
    const T squared = boxes.squared.shared(lane);
    if (squared > bound.squared ||
        (squared == bound.squared && node_at(level, number)->rows[lane] > bound.row)) {
      continue;
    }
    if (level == 0) {
      visit(number * kWidth + lane);
    } else {
      above[level--] = boxes;
      number = number * kWidth + lane;
      boxes.measure(*node_at(level, number), query);
    }
  }
}

}  // namespace alidade::neighbours
