#include "host/linear/cholesky/front_tree.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "host/linear/cholesky/elimination_tree.hpp"

namespace alidade::host {
namespace {

using Indices = std::vector<std::int32_t>;

/// A leaf is folded up to this many pivots, if its border is this many times as large. The updates
/// of a bundle adjustment's points would take 15 times the memory of the factor.
constexpr std::int32_t kMostFoldedPivots = 16;
constexpr std::int32_t kLeastFoldedRatio = 4;
/// About as many consecutive rows of a border stay together in the parent.
constexpr std::int32_t kTypicalRun = 10;
/// A serial subtree is at most this share of the work, unless it is too short to hand out.
constexpr double kSerialShare = 1.0 / 128;
constexpr double kLeastSharedSeconds = 30e-6;

/// A node of the elimination tree, with the descendants that have joined it.
struct Group {
  std::int32_t pivots, border;
  double start = 0, finish = 0;  ///< With unlimited workers.
  double work = 0;
  bool joined = false;
};

/// Offers a parent its children, the last to finish first.
void adopt(Group& parent, std::span<Group*> children, const FrontCosts& costs) {
  std::ranges::sort(children, [](const Group* a, const Group* b) {
    return a->finish != b->finish ? a->finish > b->finish : a > b;
  });
  parent.work = costs.work(parent.pivots, parent.border);
  double delay = costs.delay(parent.pivots, parent.border);
  for (std::size_t k = 0; k < children.size(); ++k) {
    Group& child = *children[k];
    const double rest =
        std::max(parent.start, k + 1 < children.size() ? children[k + 1]->finish : 0);
    const double joint_work = costs.work(parent.pivots + child.pivots, parent.border);
    const double joint_delay = costs.delay(parent.pivots + child.pivots, parent.border);
    const double later =
        std::max(rest, child.start) + joint_delay - std::max(rest, child.finish) - delay;
    child.joined = joint_work + costs.delay_weight * later <= parent.work + child.work;
    parent.start = std::max(parent.start, child.joined ? child.start : child.finish);
    if (!child.joined) continue;
    parent.pivots += child.pivots;
    parent.work = joint_work;
    delay = joint_delay;
  }
  parent.finish = parent.start + delay;
}

std::vector<Group> amalgamate(const Adjacency& graph, const EliminationTree& tree,
                              const FrontCosts& costs) {
  std::vector<Group> groups(graph.count());
  std::vector<Group*> waiting;  // in postorder, a node's children are the last of these
  for (std::int32_t node = 0; node < graph.count(); ++node) {
    groups[node] = {graph.sizes[tree.blocks[node]], tree.borders[node]};
    std::size_t first = waiting.size();
    while (first > 0 && tree.parents[waiting[first - 1] - groups.data()] == node) --first;
    adopt(groups[node], std::span(waiting).subspan(first), costs);
    waiting.resize(first);
    waiting.push_back(&groups[node]);
  }
  return groups;
}

}  // namespace

FrontTree::FrontTree(const Adjacency& graph, const Indices& order, const FrontCosts& front_costs)
    : costs(front_costs), blocks(graph.count()) {
  const EliminationTree tree(graph, order);
  const std::vector<Group> groups = amalgamate(graph, tree, costs);

  // The nodes that joined no parent are the fronts, and are still in postorder.
  auto next = static_cast<std::int32_t>(std::ranges::count(groups, false, &Group::joined));
  fronts.resize(next);
  block_starts.resize(next + 2);
  Indices front_of(graph.count());
  for (std::int32_t node = graph.count() - 1; node >= 0; --node) {
    const Group& group = groups[node];
    const std::int32_t above = tree.parents[node] < 0 ? -1 : front_of[tree.parents[node]];
    front_of[node] = group.joined ? above : --next;
    ++block_starts[front_of[node] + 2];
    if (group.joined) continue;
    fronts[next].pivots = group.pivots;
    fronts[next].rows = group.pivots + group.border;
    fronts[next].parent = above;
  }
  std::partial_sum(block_starts.begin(), block_starts.end(), block_starts.begin());
  for (std::int32_t node = 0; node < graph.count(); ++node) {
    blocks[block_starts[front_of[node] + 1]++] = tree.blocks[node];
  }
  block_starts.pop_back();
  price();
  lay_out_panels();
  lay_out_updates();
}

void FrontTree::price() {
  std::vector<double> starts(fronts.size());
  std::vector<double> gathered(fronts.size());  // by a tile on the diagonal, one after another
  for (std::int32_t k = 0; k < count(); ++k) {
    const Front& front = fronts[k];
    const std::int32_t border = front.rows - front.pivots;
    const double finish = starts[k] + costs.delay(front.pivots, border);
    work += costs.work(front.pivots, border);
    delay = std::max({delay, finish, gathered[k] * costs.contribution_delay});
    if (front.parent < 0) continue;
    starts[front.parent] = std::max(starts[front.parent], finish);
    // Which of the parent's rows of tiles the border reaches is not known yet.
    const std::int32_t rows = tiles_over(fronts[front.parent].rows, costs.tile);
    const std::int64_t reached = std::min(tiles_over(border, kTypicalRun), rows);
    gathered[front.parent] += static_cast<double>(reached) / rows;
    contribution_estimate += reached * (reached + 1) / 2;
  }
  work += static_cast<double>(contribution_estimate) * costs.contribution_work;
}

void FrontTree::lay_out_panels() {
  const double most_serial =
      costs.tile == kCpuTile ? std::max(work * kSerialShare, kLeastSharedSeconds) : 0;
  std::vector<double> work_below(fronts.size());
  for (std::int32_t k = 0; k < count(); ++k) {
    Front& front = fronts[k];
    const std::int32_t border = front.rows - front.pivots;
    const std::int32_t rows = tiles_over(front.rows, costs.tile);
    if (front.child_tile_rows == 0 && front.pivots <= kMostFoldedPivots &&
        border >= kLeastFoldedRatio * front.pivots) {
      front.update = Front::kFolded;
    }
    front.first_rank = std::exchange(size, size + front.pivots);
    front.panel = std::exchange(value_count, value_count + std::int64_t{front.rows} * front.pivots);
    front.border = std::exchange(border_size, border_size + border);
    // These wrap only for a factor that no memory could hold.
    const auto add = [](std::int32_t& sum, std::int64_t term) {
      sum = static_cast<std::int32_t>(sum + term);
    };
    front.first_tile_row = tile_rows;
    add(tile_rows, rows);
    tile_count += tiles(front);
    work_below[k] += costs.work(front.pivots, border);
    serial.push_back(work_below[k] <= most_serial);
    if (front.parent < 0) continue;
    add(fronts[front.parent].child_tiles, tiles(front));
    add(fronts[front.parent].child_tile_rows, rows);
    work_below[front.parent] += work_below[k];
  }
}

// Updates lie in two arenas, by the parity of their depth. A subtree has a stretch of each, and its
// root's update goes over its grandchildren's, which are spent by then. Siblings' stretches lie
// side by side; but where they run in order, each starts just past the earlier ones' updates.
void FrontTree::lay_out_updates() {
  using Pair = std::array<std::int64_t, 2>;  // in a front's own arena, and in the other
  std::vector<Pair> extents(fronts.size() + 1);
  std::vector<Pair> taken(fronts.size() + 1);
  std::vector<Pair> offsets(fronts.size() + 1);
  const auto above = [&](std::int32_t k) {
    return fronts[k].parent < 0 ? count() : fronts[k].parent;
  };
  for (std::int32_t k = 0; k < count(); ++k) {
    const std::int64_t border = fronts[k].rows - fronts[k].pivots;
    const std::int64_t own = fronts[k].update == Front::kFolded ? 0 : border * border;
    extents[k][0] = std::max(extents[k][0], own);
    const std::int32_t parent = above(k);
    const Pair kept = parent < count() && serial[parent] ? Pair{own, 0} : extents[k];
    for (const int arena : {0, 1}) {
      offsets[k][arena] = taken[parent][1 - arena];
      extents[parent][1 - arena] =
          std::max(extents[parent][1 - arena], offsets[k][arena] + extents[k][arena]);
      taken[parent][1 - arena] += kept[arena];
    }
  }
  offsets.back() = {0, extents.back()[0]};
  update_count = extents.back()[0] + extents.back()[1];
  for (std::int32_t k = count() - 1; k >= 0; --k) {
    for (const int arena : {0, 1}) offsets[k][arena] += offsets[above(k)][1 - arena];
    if (fronts[k].update != Front::kFolded) fronts[k].update = offsets[k][0];
  }
}

}  // namespace alidade::host
