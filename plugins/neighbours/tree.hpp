// Points in the order of a curve are cut into leaves, and those into nodes of as many boxes, so the
// tree needs no pointers. Empty places hold NaN, which is within no distance.
#pragma once

#include <cstdint>

#include "medians.hpp"
#include "order.hpp"
#include "teams.hpp"

namespace alidade::neighbours {

template <class T, int Width>
struct Leaf {
  T axes[3][Width];
  std::int32_t rows[Width];

  [[nodiscard]] ALIDADE_FN Triple<T> point(int lane) const {
    return {{axes[0][lane], axes[1][lane], axes[2][lane]}};
  }
  [[nodiscard]] ALIDADE_FN T least(int axis, int lane) const { return axes[axis][lane]; }
  [[nodiscard]] ALIDADE_FN T greatest(int axis, int lane) const { return axes[axis][lane]; }
  [[nodiscard]] ALIDADE_FN T gap(int axis, int lane, T query) const {
    return axes[axis][lane] - query;
  }
};

template <class T, int Width>
struct Node {
  T low[3][Width], high[3][Width];
  /// The lowest in each box, by which a search passes over thousands of copies of one point.
  std::int32_t rows[Width];

  [[nodiscard]] ALIDADE_FN T least(int axis, int lane) const { return low[axis][lane]; }
  [[nodiscard]] ALIDADE_FN T greatest(int axis, int lane) const { return high[axis][lane]; }
  [[nodiscard]] ALIDADE_FN T gap(int axis, int lane, T query) const {
    const T above = query > least(axis, lane) ? query : least(axis, lane);
    return (greatest(axis, lane) < above ? greatest(axis, lane) : above) - query;
  }
};

struct Tree {
  static constexpr int kMostHeight = 7;

  void* leaves;
  void* nodes[kMostHeight];  ///< From the leaves' parents up to the root.
  std::int32_t height, count;
  alidade_element_type type;
};

template <class T, int Width>
struct FillLeaf {
  Vectors<T> positions;
  const std::int32_t* order;
  std::int32_t count;
  Leaf<T, Width>* leaves;

  ALIDADE_FN void operator()(std::int64_t place) const {
    Leaf<T, Width>& leaf = leaves[place / Width];
    const std::int32_t row = place < count ? order[place] : INT32_MAX;
    const Triple<T> point = place < count ? positions[row] : Triple<T>{{NAN, NAN, NAN}};
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k) leaf.axes[k][place % Width] = point.is_finite() ? point[k] : NAN;
    leaf.rows[place % Width] = row;
  }
};

/// An element is one axis of one box.
template <class T, int Width, class Child>
struct FillNode {
  const Child* children;
  std::int64_t child_count;
  Node<T, Width>* nodes;

  ALIDADE_FN void operator()(std::int64_t i) const {
    const std::int64_t child = i / 3;
    const auto axis = static_cast<int>(i % 3);
    T low = INFINITY, high = -INFINITY;
    std::int32_t row = INT32_MAX;
    if (child < child_count) {
      const Child& from = children[child];
      ALIDADE_UNROLL
      for (int lane = 0; lane < Width; ++lane) {
        low = from.least(axis, lane) < low ? from.least(axis, lane) : low;
        high = from.greatest(axis, lane) > high ? from.greatest(axis, lane) : high;
        row = from.rows[lane] < row ? from.rows[lane] : row;
      }
    }
    Node<T, Width>& node = nodes[child / Width];
    node.low[axis][child % Width] = low <= high ? low : NAN;
    node.high[axis][child % Width] = low <= high ? high : NAN;
    if (axis == 0) node.rows[child % Width] = row;
  }
};

template <class T, class Kernels>
Tree build_tree(const Kernels& kernels, const IndexJob& job) {
  constexpr int kWidth = Team<Kernels>::kWidth;
  Tree tree{nullptr, {}, 0, job.count(), job.type()};
  const Vectors<T> positions = clouds::positions_in<T>(job.points());
  std::int32_t* order = tree.count > 0 ? order_points(kernels, job, positions) : nullptr;
  if constexpr (std::is_same_v<Kernels, kernel::Cpu>)
    tighten(kernels, positions, std::span(order, tree.count));
  std::int64_t blocks = std::max<std::int64_t>((std::int64_t{tree.count} + kWidth - 1) / kWidth, 1);
  auto* leaves = job.keep<Leaf<T, kWidth>>(blocks);
  kernels.for_each(blocks * kWidth, FillLeaf<T, kWidth>{positions, order, tree.count, leaves});
  tree.leaves = leaves;

  const auto add_level = [&]<class Child>(const Child* children) {
    const std::int64_t child_count = std::exchange(blocks, (blocks + kWidth - 1) / kWidth);
    auto* nodes = job.keep<Node<T, kWidth>>(blocks);
    kernels.for_each(3 * blocks * kWidth, FillNode<T, kWidth, Child>{children, child_count, nodes});
    tree.nodes[tree.height++] = nodes;
    return nodes;
  };
  const auto* nodes = add_level(leaves);
  while (blocks > 1) nodes = add_level(nodes);  // NOLINT(bugprone-infinite-loop): it lowers blocks
  return tree;
}

}  // namespace alidade::neighbours
