#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace alidade::cli {

/// Steps through a job's pairs without listing them, as their number grows with the sets' square.
class PairSequence {
 public:
  using Pair = std::array<std::int32_t, 2>;

  /// Two sets for each pair.
  explicit PairSequence(std::span<const std::int32_t> listed)
      : listed_(listed), count_(std::ssize(listed) / 2) {}
  /// Each set against so many of those after it; 0 is all.
  PairSequence(std::int32_t sets, std::int32_t overlap)
      : sets_(sets),
        reach_(overlap > 0 ? std::min(overlap, sets - 1) : sets - 1),
        count_(std::int64_t{reach_} * sets - std::int64_t{reach_} * (reach_ + 1) / 2) {}

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t taken() const { return taken_; }
  [[nodiscard]] bool done() const { return taken_ == count_; }

  Pair take() {
    const std::int64_t number = taken_++;
    if (!listed_.empty()) return {listed_[2 * number], listed_[2 * number + 1]};
    auto& [query, train] = last_;
    if (train - query == reach_ || train + 1 == sets_) train = ++query;
    return {query, ++train};
  }

 private:
  std::span<const std::int32_t> listed_;
  std::int32_t sets_ = 0, reach_ = 0;
  std::int64_t count_, taken_ = 0;
  Pair last_{};
};

}  // namespace alidade::cli
