#include "host/linear/cholesky/tile_schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace alidade::host {
namespace {

/// A CPU's ticket holds at least this much work, and it takes this much to wake one more thread.
constexpr double kTicketSeconds = 4e-6;
constexpr double kWorkerSeconds = 60e-6;
/// A substitution's time for each entry of the factor, on the CPU.
constexpr double kSubstitutionSeconds = 0.4e-9;

/// A stable counting sort of what `list(emit)` gives to `emit(key, item)`; it is called twice.
/// Returns where each key starts.
template <class Item, class List>
std::vector<std::int64_t> sort_into(std::vector<Item>& items, std::int64_t keys, const List& list) {
  std::vector<std::int64_t> starts(keys + 2);
  list([&](std::int64_t key, const Item& /*item*/) { ++starts[key + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  items.resize(starts.back());
  list([&](std::int64_t key, const Item& item) { items[starts[key + 1]++] = item; });
  starts.pop_back();
  return starts;
}

/// The rows of a child's border that fall in one row of its parent's tiles.
struct Segment {
  std::uint64_t mask;
  std::int32_t child, tile, first;
};

std::vector<Segment> find_segments(const FrontTree& tree, const FrontRows& rows) {
  const std::int32_t tile = tree.costs.tile;
  std::vector<Segment> segments;
  for (std::int32_t child = 0; child < tree.count(); ++child) {
    std::int32_t first = 0;
    for (const FrontRows::Run& run : rows.border(child)) {
      std::int32_t row = rows.row_of(tree.fronts[child].parent, run.rank);
      for (const std::int32_t end = row + run.size; row < end;) {
        if (first == 0 || segments.back().tile != row / tile) {
          segments.push_back({0, child, row / tile, first});
        }
        const std::int32_t length = std::min(end - row, tile - row % tile);
        segments.back().mask |= ~std::uint64_t{0} >> (64 - length) << row % tile;
        row += length;
        first += length;
      }
    }
  }
  return segments;
}

/// Numbers the tiles front by front, and by columns in each.
class TileNumbers {
 public:
  explicit TileNumbers(const FrontTree& tree) : tree_(&tree), firsts_(1) {
    for (const Front& front : tree.fronts) firsts_.push_back(firsts_.back() + tree.tiles(front));
  }

  std::int64_t operator()(std::int32_t front, std::int64_t row, std::int64_t column) const {
    const std::int64_t rows = tiles_over(tree_->fronts[front].rows, tree_->costs.tile);
    return firsts_[front] + tile_number(rows, row, column);
  }

 private:
  const FrontTree* tree_;
  std::vector<std::int64_t> firsts_;
};

/// The step of each front's first column of tiles, and then the number of steps. Step 0 is for the
/// serial subtrees.
std::vector<std::int32_t> find_steps(const FrontTree& tree) {
  std::vector<std::int32_t> steps(tree.count() + 1, 1);
  for (std::int32_t k = 0; k < tree.count(); ++k) {
    if (tree.serial[k]) continue;
    const Front& front = tree.fronts[k];
    const std::int32_t end = steps[k] + std::min(tiles_over(front.pivots, tree.costs.tile) + 1,
                                                 tiles_over(front.rows, tree.costs.tile));
    std::int32_t& next = steps[front.parent < 0 ? tree.count() : front.parent];
    next = std::max(next, end);
  }
  return steps;
}

/// Gathers tiles into tickets for the CPU, given each one's time. A serial subtree is never split.
template <class Seconds>
void issue_tickets(const FrontTree& tree, TileOrder& order, double most_workers,
                   const Seconds& seconds) {
  double total = 0;
  double held = kTicketSeconds;
  bool within_subtree = false;
  for (std::int32_t k = 0; k < std::ssize(order.tiles); ++k) {
    const Tile& tile = order.tiles[k];
    const Front& front = tree.fronts[tile.front];
    if (held >= kTicketSeconds && !within_subtree) {
      order.ticket_starts.push_back(k);
      held = 0;
    }
    within_subtree = tree.serial[tile.front] && front.parent >= 0 && tree.serial[front.parent];
    held += seconds(front);
    total += seconds(front);
  }
  order.ticket_starts.push_back(static_cast<std::int32_t>(order.tiles.size()));
  const double useful = std::min(total / kWorkerSeconds, std::round(most_workers));
  order.workers = useful > 1 ? static_cast<std::int32_t>(useful) : 1;
}

}  // namespace

TileSchedule::TileSchedule(const FrontTree& tree, const FrontRows& rows) {
  const std::int32_t tile = tree.costs.tile;
  const TileNumbers number(tree);
  const std::vector<Segment> segments = find_segments(tree, rows);
  const auto starts = sort_into(contributions, tree.tile_count, [&](const auto& emit) {
    for (auto column = segments.begin(); column != segments.end(); ++column) {
      const std::int64_t top = number(tree.fronts[column->child].parent, 0, column->tile);
      for (auto row = column; row != segments.end() && row->child == column->child; ++row) {
        emit(top + row->tile, {row->mask, column->mask, row->child, row->first, column->first});
      }
    }
  });

  const std::vector<std::int32_t> steps = find_steps(tree);
  sort_into(all.tiles, steps.back(), [&](const auto& emit) {
    for (std::int32_t k = 0, index = 0; k < tree.count(); ++k) {
      const Front& front = tree.fronts[k];
      const std::int32_t tile_rows = tiles_over(front.rows, tile);
      for (std::int32_t column = 0; column < tree.tile_columns(front); ++column) {
        const std::int32_t step =
            tree.serial[k] ? 0 : steps[k] + std::min(column, tiles_over(front.pivots, tile));
        for (std::int32_t row = column; row < tile_rows; ++row, ++index) {
          const auto count = static_cast<std::int32_t>(starts[index + 1] - starts[index]);
          emit(step, {starts[index], count, k, row, column});
        }
      }
    }
  });
  // A folded leaf has one column of tiles, and no contributions.
  for (Tile each : all.tiles) {
    if (tree.fronts[each.front].update == Front::kFolded) each.column = each.row;
    if (each.row == each.column) diagonal.tiles.push_back(each);
  }

  if (tile == kCudaTile) {
    all.workers = static_cast<std::int32_t>(all.tiles.size());
    diagonal.workers = static_cast<std::int32_t>(diagonal.tiles.size());
    return;
  }
  const double breadth = tree.count() > 0 ? tree.work / tree.delay : 1;
  issue_tickets(tree, all, breadth, [&](const Front& front) {
    return tree.costs.work(front.pivots, front.rows - front.pivots) /
           static_cast<double>(tree.tiles(front));
  });
  // A substitution's tiles are so short that a narrow tree loses more by sharing them.
  issue_tickets(tree, diagonal, breadth / 8, [&](const Front& front) {
    return kSubstitutionSeconds * std::min(front.rows, tile) * (front.pivots + 4);
  });
}

StripSchedule::StripSchedule(const FrontTree& tree) : front_of_rank(tree.size) {
  // A front's strips go from the last to the first, each in two steps: below the diagonal, then on.
  std::vector<std::int32_t> ends(tree.count());
  std::int32_t steps = 0;
  for (std::int32_t k = tree.count() - 1; k >= 0; --k) {
    const Front& front = tree.fronts[k];
    ends[k] =
        (front.parent < 0 ? 0 : ends[front.parent]) + 2 * tiles_over(front.pivots, Strip::kColumns);
    steps = std::max(steps, ends[k]);
    std::fill_n(front_of_rank.begin() + front.first_rank, front.pivots, k);
  }
  step_starts = sort_into(strips, steps, [&](const auto& emit) {
    for (std::int32_t k = 0; k < tree.count(); ++k) {
      const Front& front = tree.fronts[k];
      for (std::int32_t column = 0; column < front.pivots; column += Strip::kColumns) {
        const std::int32_t step = ends[k] - 1 - 2 * (column / Strip::kColumns);
        emit(step, {k, column, column});
        for (std::int32_t row = std::min(column + Strip::kColumns, front.pivots); row < front.rows;
             row += Strip::kRows) {
          emit(step - 1, {k, column, row});
        }
      }
    }
  });
}

}  // namespace alidade::host
