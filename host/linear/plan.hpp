#pragma once

#include <optional>
#include <vector>

#include "host/linear/block_lists.hpp"
#include "host/linear/structure.hpp"

namespace alidade::host {

/// All that is worked out once for a graph's structure and kept between solves. Each list is made
/// when a solver first asks for it.
class Plan {
 public:
  explicit Plan(Graph& graph) : device_(&graph.device()), structure_(graph) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  [[nodiscard]] const Structure& structure() const { return structure_; }

  const std::vector<BlockList>& diagonal_blocks() {
    if (!diagonal_blocks_) diagonal_blocks_ = list_diagonal_blocks(*device_, structure_);
    return *diagonal_blocks_;
  }

  const std::vector<SlotPair>& slot_pairs() {
    if (!slot_pairs_) slot_pairs_ = count_pairs(*device_, structure_);
    return *slot_pairs_;
  }

  const std::vector<BlockList>& all_blocks() {
    while (all_blocks_.size() < slot_pairs().size()) {
      all_blocks_.push_back(list_pairs(*device_, slot_pairs()[all_blocks_.size()]));
    }
    return all_blocks_;
  }

 private:
  Device* device_;
  Structure structure_;
  std::optional<std::vector<BlockList>> diagonal_blocks_;
  std::optional<std::vector<SlotPair>> slot_pairs_;
  std::vector<BlockList> all_blocks_;
};

}  // namespace alidade::host
