#include "host/linear/cholesky/front_rows.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace alidade::host {

// A front's border is what its blocks' neighbours and its children's borders hold past its pivots.
FrontRows::FrontRows(const Adjacency& graph, const FrontTree& tree)
    : tree_(&tree), blocks_(graph.count()) {
  const auto blocks_of = [&](std::int32_t front) {
    return std::span(tree.blocks.data() + tree.block_starts[front],
                     tree.blocks.data() + tree.block_starts[front + 1]);
  };
  for (std::int32_t front = 0, rank = 0; front < tree.count(); ++front) {
    for (const std::int32_t block : blocks_of(front)) {
      blocks_[block] = {rank, graph.sizes[block], front};
      rank += graph.sizes[block];
    }
  }
  std::vector<std::int32_t> waiting;  // in postorder, a front's children are the last of these
  std::vector<std::int32_t> seen_from(graph.count(), -1);
  std::vector<Run> parts;
  for (std::int32_t front = 0; front < tree.count(); ++front) {
    const std::int32_t end = tree.fronts[front].first_rank + tree.fronts[front].pivots;
    parts.clear();
    for (const std::int32_t block : blocks_of(front)) {
      for (const std::int32_t other : graph.of(block)) {
        if (blocks_[other].rank < end || std::exchange(seen_from[other], front) == front) continue;
        parts.push_back({blocks_[other].rank, blocks_[other].size, 0});
      }
    }
    for (; !waiting.empty() && tree.fronts[waiting.back()].parent == front; waiting.pop_back()) {
      for (const Run& run : border(waiting.back())) {
        if (run.rank + run.size > end) parts.push_back(run);
      }
    }
    add_border(tree.fronts[front], parts);
    waiting.push_back(front);
  }
}

void FrontRows::add_border(const Front& front, std::vector<Run>& parts) {
  std::ranges::sort(parts, {}, &Run::rank);
  std::int32_t covered = front.first_rank + front.pivots;
  std::int32_t row = front.pivots;
  for (const Run& part : parts) {
    const std::int32_t rank = std::max(part.rank, covered);
    const std::int32_t size = part.rank + part.size - rank;
    if (size <= 0) continue;
    if (rank > covered || row == front.pivots) runs_.push_back({rank, 0, row});
    runs_.back().size += size;
    row += size;
    covered = rank + size;
  }
  run_starts_.push_back(std::ssize(runs_));
}

std::int32_t FrontRows::row_of(std::int32_t front, std::int32_t rank) const {
  const Front& shape = tree_->fronts[front];
  if (rank < shape.first_rank + shape.pivots) return rank - shape.first_rank;
  // Without branches, which a processor could not predict here.
  const Run* run = runs_.data() + run_starts_[front];
  for (std::size_t count = border(front).size(); count > 1; count -= count / 2) {
    run += run[count / 2].rank <= rank ? count / 2 : 0;
  }
  return run->row + rank - run->rank;
}

Place FrontRows::place(std::int32_t a, std::int32_t b) const {
  const bool lower = blocks_[a].rank >= blocks_[b].rank;
  const Block& row = blocks_[lower ? a : b];
  const Block& column = blocks_[lower ? b : a];
  const Front& front = tree_->fronts[column.front];
  const std::int64_t offset = front.panel + row_of(column.front, row.rank) +
                              std::int64_t{column.rank - front.first_rank} * front.rows;
  return lower ? Place{offset, 1, front.rows} : Place{offset, front.rows, 1};
}

std::vector<std::int32_t> FrontRows::border_ranks() const {
  std::vector<std::int32_t> ranks(tree_->border_size);
  auto next = ranks.begin();
  for (const Run& run : runs_) {
    std::iota(next, next + run.size, run.rank);
    next += run.size;
  }
  return ranks;
}

std::vector<std::int32_t> FrontRows::column_of_rank() const {
  std::vector<std::int32_t> columns(tree_->size);
  std::int32_t column = 0;
  for (const Block& block : blocks_) {
    for (std::int32_t k = 0; k < block.size; ++k) columns[block.rank + k] = column++;
  }
  return columns;
}

}  // namespace alidade::host
