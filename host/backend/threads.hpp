#pragma once

#include <cstdint>
#include <memory>

#include <alidade/plugin/host.h>

namespace alidade::host {

/// A context's share of the process's worker threads.
class Threads {
 public:
  /// At most `count` threads, and never more than the cores that the process may use.
  explicit Threads(int count);
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads();

  static int available();
  [[nodiscard]] int count() const;

  /// As alidade_host::parallel_for.
  void parallel_for(std::int64_t count, std::int64_t grain, alidade_range_fn body, void* user);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace alidade::host
