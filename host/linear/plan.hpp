#pragma once

#include <optional>
#include <vector>

#include "host/linear/couples.hpp"

namespace alidade::host {

/// All that is worked out once for a graph's structure and kept between solves. Each piece is made
/// when a solver first asks for it. Making a plan may move the factors from under any other.
class Plan {
 public:
  Plan(Graph& graph, const Arrangement& arrangement)
      : device_(&graph.device()), arrangement_(arrangement), structure_(graph, arrangement) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  [[nodiscard]] const Arrangement& arrangement() const { return arrangement_; }
  [[nodiscard]] const Structure& structure() const { return structure_; }

  const std::vector<BlockList>& diagonal_blocks() {
    return kept(diagonal_blocks_, [&] { return list_diagonal_blocks(*device_, structure_); });
  }
  const Couples& couples() {
    return kept(couples_, [&] { return Couples(*device_, structure_); });
  }
  const std::vector<SlotPair>& slot_pairs() {
    return kept(slot_pairs_, [&] { return count_pairs(*device_, structure_); });
  }
  double block_estimate() {
    return kept(block_estimate_, [&] { return estimate_blocks(*device_, slot_pairs()); });
  }
  const std::vector<BlockList>& all_blocks() {
    return kept(all_blocks_, [&] {
      std::vector<BlockList> lists;
      for (const SlotPair& pair : slot_pairs()) {
        BlockList list = list_pairs(*device_, pair);
        if (list.pieces.count > 0) lists.push_back(std::move(list));
      }
      return lists;
    });
  }

  /// Of the priors alone.
  const Placement& diagonal_placement() {
    return kept(diagonal_,
                [&] { return Placement(*device_, structure_, {}, diagonal_places(structure_)); });
  }
  const Placement& dense_placement() {
    return kept(dense_, [&] { return place(dense_places(structure_)); });
  }
  CholeskyPlan& cholesky() {
    return kept(cholesky_, [&] {
      return CholeskyPlan(*device_, pattern_of(structure_, all_blocks()), &ordering_);
    });
  }
  OrderingMemo& ordering() { return ordering_; }
  const Placement& cholesky_placement() {
    return kept(sparse_, [&] { return place(places_in(cholesky())); });
  }
  const RowLayout& row_layout() {
    return kept(rows_, [&] { return RowLayout(*device_, structure_, all_blocks()); });
  }
  Placement place(const FindPlace& find) { return {*device_, structure_, all_blocks(), find}; }

 private:
  template <class T, class Make>
  static T& kept(std::optional<T>& piece, const Make& make) {
    return piece ? *piece : piece.emplace(make());
  }

  Device* device_;
  Arrangement arrangement_;
  Structure structure_;
  std::optional<std::vector<BlockList>> diagonal_blocks_, all_blocks_;
  std::optional<std::vector<SlotPair>> slot_pairs_;
  std::optional<Couples> couples_;
  std::optional<double> block_estimate_;
  OrderingMemo ordering_;
  std::optional<CholeskyPlan> cholesky_;
  std::optional<Placement> diagonal_, dense_, sparse_;
  std::optional<RowLayout> rows_;
};

}  // namespace alidade::host
