#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/backend/place.hpp"
#include "host/linear/cholesky/front_tree.hpp"

namespace alidade::host {

/// Which blocks make up the rows of each front.
class FrontRows {
 public:
  struct Block {
    std::int32_t rank, size, front;
  };
  /// Consecutive ranks in a front's border, which are also consecutive rows of its parent.
  struct Run {
    std::int32_t rank, size, row;
  };

  FrontRows(const Adjacency& graph, const FrontTree& tree);

  [[nodiscard]] Place place(std::int32_t a, std::int32_t b) const;
  /// `rank` must be among the front's rows.
  [[nodiscard]] std::int32_t row_of(std::int32_t front, std::int32_t rank) const;
  [[nodiscard]] std::span<const Run> border(std::int32_t front) const {
    return {runs_.data() + run_starts_[front], runs_.data() + run_starts_[front + 1]};
  }

  [[nodiscard]] std::vector<std::int32_t> border_ranks() const;
  [[nodiscard]] std::vector<std::int32_t> column_of_rank() const;

 private:
  void add_border(const Front& front, std::vector<Run>& parts);

  const FrontTree* tree_;
  std::vector<Block> blocks_;
  std::vector<Run> runs_;
  std::vector<std::int64_t> run_starts_{0};
};

}  // namespace alidade::host
