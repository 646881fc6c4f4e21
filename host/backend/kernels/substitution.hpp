// L y = b up the tree of fronts and then Lᵀ x = y down it, a row of tiles at a time. On the way up
// each front hands its border's sums to its parent, so that no two teams add to the same number.
#pragma once

#include <alidade/kernel/scratch.hpp>

#include "host/backend/kernels/front_tiles.hpp"

namespace alidade::host::kernels {

/// The sums that a child hands to the rows of a tile whose bits are set.
struct Carry {
  const double* sums;
  std::uint64_t mask;
};

class Substitution {
 public:
  /// The tickets drawn; and for each vector and front, its children's finished rows of tiles and
  /// its own finished steps, of which each tile of pivots makes one up and one down.
  static std::int64_t counters(const Substitute& job) {
    return 1 + std::int64_t{2} * job.tree.count * job.count;
  }

  /// The counters must be zero when the first team starts.
  Substitution(const alidade_host& host, const Substitute& job, std::int32_t* counters)
      : job_(job),
        counters_(counters),
        sums_(kernel::scratch<double>(host, (job.tree.size + job.tree.border_size) * job.count)) {}

  template <class Team>
  ALIDADE_FN void work(Team& team) const {
    const int tickets = job_.schedule.tickets;
    for (int drawn = team.draw(counters_); drawn / job_.count < 2 * tickets;
         drawn = team.draw(counters_)) {
      const int turn = drawn / job_.count;
      const Vector vector = this->vector(drawn % job_.count);
      if (turn < tickets) {
        const TileRange range = tiles_of(job_.schedule, turn);
        for (int k = range.begin; k < range.end; ++k) go_up(team, vector, job_.schedule.tiles[k]);
      } else {
        const TileRange range = tiles_of(job_.schedule, 2 * tickets - 1 - turn);
        for (int k = range.end; k-- > range.begin;) go_down(team, vector, job_.schedule.tiles[k]);
      }
    }
  }

 private:
  struct Vector {
    double *by_column, *by_rank, *borders;
    std::int32_t *arrived, *steps;
  };

  [[nodiscard]] ALIDADE_FN Vector vector(std::int64_t index) const {
    const Fronts& tree = job_.tree;
    double* sums = sums_ + index * (tree.size + tree.border_size);
    std::int32_t* arrived = counters_ + 1 + 2 * index * tree.count;
    return {job_.vectors + index * tree.size, sums, sums + tree.size, arrived,
            arrived + tree.count};
  }

  template <class Team>
  ALIDADE_FN void go_up(Team& team, const Vector& vector, const Tile tile) const {
    const Fronts& tree = job_.tree;
    const Front front = tree.fronts[tile.front];
    const Window window(front, tile, Team::kTile);
    const Columns<const double> panel{job_.values + front.panel, front.rows};
    double* own = vector.by_rank + front.first_rank;
    std::int32_t* steps = vector.steps + tile.front;

    team.start(window, panel, [&](int k) {
      return vector.by_column[column_of(tree, front.first_rank + window.row + k)];
    });
    team.gather(
        tile.contributions,
        [&](int k) {
          const Contribution& part = tree.contributions[tile.first_contribution + k];
          return Carry{vector.borders + tree.fronts[part.child].border + part.first_row,
                       part.row_mask};
        },
        [&] {
          std::int32_t* arrived = vector.arrived + tile.front;
          if (tile.contributions > 0) team.await(arrived, arrived, front.child_tile_rows);
        });
    const int left = lesser(window.column, front.pivots);
    for (int done = 0; done < left;) {
      const int tiles = team.await(steps, steps, done / Team::kTile + 1);
      const int ready = lesser(tiles * Team::kTile, left);
      team.subtract(window, panel.from(window.row, done), own + done, ready - done);
      done = ready;
    }
    team.solve_lower(window, panel, [&](int k, double value) {
      const int row = window.row + k;
      (row < front.pivots ? own[row] : vector.borders[front.border + row - front.pivots]) = value;
    });
    team.signal(window.pivots > 0 ? steps : nullptr,
                front.parent >= 0 ? vector.arrived + front.parent : nullptr);
  }

  template <class Team>
  ALIDADE_FN void go_down(Team& team, const Vector& vector, const Tile tile) const {
    const Fronts& tree = job_.tree;
    const Front front = tree.fronts[tile.front];
    const Window window(front, tile, Team::kTile);
    if (window.pivots == 0) return;
    const Columns<const double> panel{job_.values + front.panel, front.rows};
    double* own = vector.by_rank + front.first_rank;
    std::int32_t* steps = vector.steps + tile.front;
    const int tiles = tiles_over(front.pivots, Team::kTile);

    team.start(window, panel, [](int /*k*/) { return 0.0; });
    int steps_done = 0;
    if (front.parent >= 0) {
      std::int32_t* above = vector.steps + front.parent;
      team.await(above, above, 2 * tiles_over(tree.fronts[front.parent].pivots, Team::kTile));
      const std::int32_t* ranks = tree.border_ranks + front.border;
      team.subtract_transposed(window, panel.from(front.pivots, window.column),
                               front.rows - front.pivots,
                               [&](int k) { return vector.by_rank + ranks[k]; });
    } else {
      steps_done = team.await(steps, steps, tiles);
    }
    for (int below = tiles - 1; below > tile.row; --below) {
      if (steps_done < 2 * tiles - below) steps_done = team.await(steps, steps, 2 * tiles - below);
      const int row = below * Team::kTile;
      team.subtract_transposed(window, panel.from(row, window.column),
                               lesser(Team::kTile, front.pivots - row),
                               [&](int k) { return own + row + k; });
    }
    team.solve_upper(window, panel, own + window.column, [&](int k, double value) {
      own[window.column + k] = value;
      vector.by_column[column_of(tree, front.first_rank + window.column + k)] = value;
    });
    team.signal(steps, nullptr);
  }

  Substitute job_;
  std::int32_t* counters_;
  double* sums_;
};

}  // namespace alidade::host::kernels
