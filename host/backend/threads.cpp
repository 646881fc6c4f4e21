#include "host/backend/threads.hpp"

#include <algorithm>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace alidade::host {

struct Threads::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

Threads::Threads(int count) : arena_(std::make_unique<Arena>(count)) {}

Threads::~Threads() = default;

// Asked for more than it has, oneTBB prints a warning.
int Threads::grant(int wanted) {
  using tbb::global_control;
  const auto available =
      static_cast<int>(global_control::active_value(global_control::max_allowed_parallelism));
  return wanted > 0 ? std::min(wanted, available) : available;
}

int Threads::count() const { return arena_->max_concurrency(); }

void Threads::parallel_for(std::int64_t count, std::int64_t grain, alidade_range_fn body,
                           void* user) {
  grain = std::max<std::int64_t>(grain, 1);
  const std::int64_t ranges = (count + grain - 1) / grain;
  const auto run = [&](std::int64_t k) { body(user, k * grain, std::min(count, (k + 1) * grain)); };
  if (ranges > 1 && this->count() > 1) {
    arena_->execute([&] { tbb::parallel_for(std::int64_t{0}, ranges, run); });
  } else {
    for (std::int64_t k = 0; k < ranges; ++k) run(k);
  }
}

}  // namespace alidade::host
