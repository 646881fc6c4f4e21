#pragma once

#include <cstdint>
#include <memory>

#include <alidade/plugin/host.h>

namespace alidade::host {

/// A context's share of the process's worker threads.
class Threads {
 public:
  /// `count` comes from grant().
  explicit Threads(int count);
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

  /// How many threads a request gets: never more than the process may use, and all of those for 0.
  static int grant(int wanted);
  [[nodiscard]] int count() const;

  /// As alidade_host::parallel_for.
  void parallel_for(std::int64_t count, std::int64_t grain, alidade_range_fn body, void* user);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace alidade::host
