#pragma once

#include <algorithm>
#include <cstdint>

#include "host/backend/backend.hpp"
#include "host/backend/cholesky_operations.hpp"

namespace alidade::host {

/// What a front takes to factorise and solve with, in seconds on a kind of device. *Work* adds up
/// over all fronts; *delay* adds up from a leaf to its root, however many workers there are.
struct FrontCosts {
  static FrontCosts of(const DeviceFacts& facts) {
    if (facts.kind == ALIDADE_CPU) {
      // One core of a Zen 5.
      return {.tile = kCpuTile,
              .tile_work = 80e-9,
              .entry_work = 0.35e-9,
              .flop_work = 0.014e-9,
              .contribution_work = 150e-9,
              .front_delay = 150e-9,
              .step_delay = 0,
              .pivot_delay = 80e-9,
              .contribution_delay = 0,
              .delay_weight = 0};
    }
    // An H100.
    return {.tile = kCudaTile,
            .tile_work = 25e-9,
            .entry_work = 2e-12,
            .flop_work = facts.slow_doubles ? 3e-12 : 0.1e-12,
            .contribution_work = 2e-9,
            .front_delay = 6e-6,
            .step_delay = 7e-6,
            .pivot_delay = 0.15e-6,
            .contribution_delay = 2e-6,
            .delay_weight = 0.05};
  }

  [[nodiscard]] double work(double pivots, double border) const {
    const double rows = pivots + border;
    const double tiles = 1 + rows * rows / (2 * tile * tile);
    const double flops = pivots * (pivots * pivots / 3 + rows * border);
    return tiles * tile_work + rows * (rows / 2 + pivots) * entry_work + flops * flop_work;
  }

  [[nodiscard]] double delay(std::int32_t pivots, std::int32_t border) const {
    const int steps = tiles_over(pivots, tile) - (pivots + border <= tile ? 1 : 0);
    return front_delay + steps * step_delay + pivots * pivot_delay;
  }

  /// The CPU's time is for one core, as the other solvers' are.
  [[nodiscard]] double seconds(double total_work, double longest_delay) const {
    return total_work + (delay_weight > 0 ? longest_delay : 0);
  }

  std::int32_t tile;
  double tile_work, entry_work, flop_work, contribution_work;
  double front_delay, step_delay, pivot_delay, contribution_delay;
  /// The work that is worth spending to save a second of one front's delay, which may well not be
  /// on the longest path.
  double delay_weight;
};

}  // namespace alidade::host
