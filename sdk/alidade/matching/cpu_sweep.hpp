/// A metric's sweeps on the host's threads.
#pragma once

#include <alidade/kernel/cpu.hpp>
#include <alidade/matching/tasks.hpp>
#include <alidade/metric.hpp>

namespace alidade::matching {

template <class Metric, Goal kGoal>
void sweep(const kernel::Cpu& threads, const Sweep& call) {
  threads.for_each_range(call.tile_count(), 1, [&](std::int64_t number, std::int64_t /*end*/) {
    const auto index = static_cast<std::int32_t>(number);
    const Tile tile = call.tile(index);
    for (int query = 0; query < tile.query_count; ++query) {
      TwoBest best;
      for (int first = tile.begin; first < tile.end; first += kWordRows) {
        const std::uint32_t open = call.gate != nullptr ? call.gate[tile.word(query, first)] : ~0U;
        std::uint32_t marks = 0;
        for (int k = 0; k < kWordRows && first + k < tile.end; ++k) {
          if ((open >> k & 1U) == 0) continue;
          const auto found =
              distance<Metric>(tile.queries.at(query), tile.trains.at(first + k), call.size);
          const Key key = key_of(score_of(found), first + k);
          best.take(key);
          if (kGoal == Goal::kMark && key <= call.bounds_of(index)[query]) marks |= 1U << k;
        }
        if (kGoal == Goal::kMark) call.marks[tile.word(query, first)] = marks;
      }
      if (kGoal == Goal::kNearest) call.best_of(index)[query] = best;
    }
  });
}

}  // namespace alidade::matching
