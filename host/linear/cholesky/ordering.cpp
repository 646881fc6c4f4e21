#include "host/linear/cholesky/ordering.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <suitesparse/camd.h>

#include "host/linear/cholesky/leaves.hpp"

namespace alidade::host {
namespace {

/// A piece of fewer columns is about one tile, which a cut would not speed up.
constexpr std::int64_t kLeastPiece = 40;
/// A cut must leave this many times its own columns.
constexpr std::int64_t kLeastGain = 3;

class Dissector {
 public:
  explicit Dissector(const Adjacency& graph)
      : graph_(&graph), level_(graph.count(), kUnseen), depth_(graph.count(), kUncut) {
    // Blocks that CAMD takes for dense would join all levels. They come last.
    const double dense = std::max(16.0, CAMD_DEFAULT_DENSE * std::sqrt(graph.count()));
    for (std::int32_t block = 0; block < graph.count(); ++block) {
      if (static_cast<double>(graph.of(block).size()) <= dense) continue;
      level_[block] = kDense;
      depth_[block] = 0;
    }
    for (std::int32_t block = 0; block < graph.count(); ++block) {
      if (level_[block] != kUnseen) continue;
      search(block);
      for (const std::int32_t seen : queue_) level_[seen] = kUnseen;
      search(queue_.back());  // from one end
      cut(0, static_cast<std::int32_t>(levels_.size()) - 1, 1, 0);
    }
  }

  Dissection result() && {
    if (deepest_ == 0) return {};
    for (std::int32_t& depth : depth_) depth = depth == kUncut ? 0 : deepest_ + 1 - depth;
    return {std::move(depth_), static_cast<std::int32_t>(path_columns_)};
  }

 private:
  static constexpr std::int32_t kUnseen = -1, kDense = -2, kUncut = -1;

  struct Level {
    std::size_t start;            ///< In the queue.
    std::int64_t columns_before;  ///< In earlier levels.
    std::int64_t width;           ///< The columns of its blocks that touch the next.
  };

  [[nodiscard]] bool leads_on(std::int32_t block) const {
    return std::ranges::any_of(
        graph_->of(block), [&](std::int32_t other) { return level_[other] == level_[block] + 1; });
  }

  void search(std::int32_t root) {
    queue_.assign(1, root);
    levels_.clear();
    level_[root] = 0;
    std::int64_t columns = 0;
    for (std::size_t k = 0; k < queue_.size(); ++k) {
      const std::int32_t block = queue_[k];
      if (level_[block] == std::ssize(levels_)) levels_.push_back({k, columns, 0});
      for (const std::int32_t other : graph_->of(block)) {
        if (level_[other] != kUnseen) continue;
        level_[other] = level_[block] + 1;
        queue_.push_back(other);
      }
      columns += graph_->sizes[block];
      if (leads_on(block)) levels_.back().width += graph_->sizes[block];
    }
    levels_.push_back({queue_.size(), columns, 0});
  }

  void cut(std::int32_t begin, std::int32_t end, std::int32_t depth, std::int64_t above) {
    const std::int64_t columns = levels_[end].columns_before - levels_[begin].columns_before;
    if (columns < kLeastPiece) return;
    std::int32_t best = -1;
    double best_merit = 0;
    for (std::int32_t k = begin + 1; k + 1 < end; ++k) {
      const std::int64_t after = levels_[end].columns_before - levels_[k + 1].columns_before;
      const std::int64_t smaller = std::min(after, columns - after - levels_[k].width);
      const double merit = static_cast<double>(smaller) / static_cast<double>(levels_[k].width);
      if (5 * smaller < columns || merit <= best_merit) continue;
      best = k;
      best_merit = merit;
    }
    if (best < 0 || columns < (kLeastGain + 1) * levels_[best].width) return;
    for (std::size_t k = levels_[best].start; k < levels_[best + 1].start; ++k) {
      if (leads_on(queue_[k])) depth_[queue_[k]] = depth;
    }
    deepest_ = std::max(deepest_, depth);
    above += levels_[best].width;
    // A piece that is cut no further has about two such levels on its own longest path.
    path_columns_ = std::max(path_columns_, above + 2 * levels_[best].width);
    cut(begin, best, depth + 1, above);
    cut(best + 1, end, depth + 1, above);
  }

  const Adjacency* graph_;
  std::vector<std::int32_t> level_, depth_, queue_;
  std::vector<Level> levels_;
  std::int32_t deepest_ = 0;
  std::int64_t path_columns_ = 0;
};

// camd_order would check and symmetrise the graph again before it called camd_2.
std::vector<std::int32_t> order_with_camd(const Adjacency& graph,
                                          const std::vector<std::int32_t>& stages) {
  const std::int32_t count = graph.count();
  std::vector<std::int32_t> order(count);
  if (count == 0) return order;
  const std::int32_t entries = graph.starts.back();
  std::vector<std::int32_t> lists(entries + entries / 2 + std::size_t{2} * count);
  std::ranges::copy(graph.neighbours, lists.begin());
  std::vector<std::int32_t> starts = graph.starts;
  std::vector<std::int32_t> lengths(count + 1);
  std::adjacent_difference(starts.begin() + 1, starts.end(), lengths.begin());
  std::vector<std::int32_t> work(std::size_t{7} * (count + 1));
  const auto part = [&](std::size_t k) { return &work[k * (count + 1)]; };
  camd_2(count, starts.data(), lists.data(), lengths.data(), static_cast<int>(lists.size()),
         entries, part(0), part(1), order.data(), part(2), part(3), part(4), part(5), nullptr,
         nullptr, stages.empty() ? nullptr : stages.data(), part(6));
  return order;
}

}  // namespace

std::vector<std::int32_t> order_by_degree(const Adjacency& graph,
                                          const std::vector<std::int32_t>& stages) {
  Leaves leaves(graph);
  if (leaves.blocks.empty()) return order_with_camd(graph, stages);
  std::vector<std::int32_t> other_stages;
  for (std::size_t k = 0; !stages.empty() && k < leaves.others.size(); ++k) {
    // CAMD takes no stage beyond the number of blocks.
    other_stages.push_back(std::min<std::int32_t>(
        stages[leaves.others[k]], static_cast<std::int32_t>(leaves.others.size()) - 1));
  }
  for (const std::int32_t place : order_with_camd(Adjacency(leaves.remainder), other_stages)) {
    leaves.blocks.push_back(leaves.others[place]);
  }
  return std::move(leaves.blocks);
}

const std::vector<std::int32_t>& OrderingMemo::order(const Adjacency& graph) {
  if (graph.starts != starts_ || graph.neighbours != neighbours_) {
    starts_.clear();  // so that a failure leaves no match
    order_ = order_by_degree(graph);
    neighbours_ = graph.neighbours;
    starts_ = graph.starts;
  }
  return order_;
}

Dissection dissect(const Adjacency& graph) { return Dissector(graph).result(); }

}  // namespace alidade::host
