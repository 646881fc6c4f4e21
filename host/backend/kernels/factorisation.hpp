// The multifrontal factorisation, a tile at a time. One team makes a tile from start to finish and
// adds its terms in a fixed order, so the bits do not depend on who runs when.
#pragma once

#include "host/backend/kernels/front_tiles.hpp"

namespace alidade::host::kernels {

class Factorisation {
 public:
  /// The tickets drawn; for each front, its children's finished tiles; and for each row of tiles,
  /// how many from the left hold the factor.
  static std::int64_t counters(const Factorise& job) {
    return 1 + std::int64_t{job.tree.count} + job.tree.tile_rows;
  }

  /// The counters and `*job.failed` must be zero when the first team starts.
  Factorisation(const Factorise& job, std::int32_t* counters)
      : job_(job), drawn_(counters), arrived_(counters + 1), progress_(arrived_ + job.tree.count) {}

  template <class Team>
  ALIDADE_FN void work(Team& team) const {
    for (int ticket = team.draw(drawn_); ticket < job_.schedule.tickets;
         ticket = team.draw(drawn_)) {
      const TileRange range = tiles_of(job_.schedule, ticket);
      for (int k = range.begin; k < range.end; ++k) make(team, job_.schedule.tiles[k]);
    }
  }

 private:
  template <class Team>
  ALIDADE_FN void make(Team& team, const Tile tile) const {
    const Front front = job_.tree.fronts[tile.front];
    const Window window(front, tile, Team::kTile);
    const Columns<double> panel{job_.values + front.panel, front.rows};
    std::int32_t* row_progress = progress_ + front.first_tile_row + tile.row;
    std::int32_t* column_progress = progress_ + front.first_tile_row + tile.column;

    team.load(window, panel);
    if (window.diagonal() && job_.added_diagonal != nullptr) {
      team.add_diagonal(window, [&](int k) {
        return job_.added_diagonal[column_of(job_.tree, front.first_rank + window.column + k)];
      });
    }
    // Even a tile that gets nothing from the children waits for them, as it may be stored over the
    // updates that they read.
    team.gather(
        window, tile.contributions,
        [&](int k) { return source(job_.tree.contributions[tile.first_contribution + k]); },
        [&] {
          std::int32_t* arrived = arrived_ + tile.front;
          if (front.child_tiles > 0) team.await(arrived, arrived, front.child_tiles);
        });

    const int left = lesser(window.column, front.pivots);
    for (int done = 0; done < left;) {
      const int tiles = team.await(row_progress, column_progress, done / Team::kTile + 1);
      const int ready = lesser(tiles * Team::kTile, left);
      team.subtract_product(window, panel.from(window.row, done), panel.from(window.column, done),
                            ready - done);
      done = ready;
    }

    if (window.pivots > 0 && window.diagonal()) {
      team.factorise(window, job_.failed);
    } else if (window.pivots > 0) {
      team.await(column_progress, column_progress, tile.column + 1);
      team.divide(window, panel.from(window.column, window.column));
    }

    const int border = front.rows - front.pivots;
    team.store(window, front.update == Front::kFolded ? window.pivots : window.columns, [&](int k) {
      const int column = window.column + k;
      if (column < front.pivots) return &panel(window.row, column);
      return job_.updates + (front.update + std::int64_t{column - front.pivots} * border +
                             window.row - front.pivots);
    });
    team.signal(window.pivots > 0 ? row_progress : nullptr,
                front.parent >= 0 ? arrived_ + front.parent : nullptr);
  }

  [[nodiscard]] ALIDADE_FN Source source(const Contribution& part) const {
    const Front& child = job_.tree.fronts[part.child];
    if (child.update == Front::kFolded) {
      const double* border = job_.values + child.panel + child.pivots;
      return {{border + part.first_row, child.rows},
              border + part.first_column,
              part.row_mask,
              part.column_mask,
              child.pivots};
    }
    const Columns<double> update{job_.updates + child.update, child.rows - child.pivots};
    return {update.from(part.first_row, part.first_column), nullptr, part.row_mask,
            part.column_mask, 0};
  }

  Factorise job_;
  std::int32_t *drawn_, *arrived_, *progress_;
};

}  // namespace alidade::host::kernels
