#pragma once

#include <algorithm>
#include <cstdint>

namespace alidade::cli {

/// Says when a batch of pairs is large enough. It should have enough queries to fill the device,
/// and about kUsualMatches going by the batch before. Pairs without matches may be followed by
/// pairs where all rows match, so the most that it could give is limited too.
class BatchSize {
 public:
  /// No query has more than `k` matches.
  BatchSize(bool on_gpu, double k)
      : k_(k),
        most_queries_(on_gpu ? 1 << 22 : 1 << 18),
        most_matches_(on_gpu ? 1 << 27 : 1 << 24) {}

  [[nodiscard]] bool is_full() const {
    return queries_ >= wanted_queries_ || possible_matches_ >= most_matches_;
  }

  void add_pair(std::int64_t queries, std::int64_t trains) {
    queries_ += static_cast<double>(queries + 1);
    possible_matches_ += static_cast<double>(queries) * std::min(k_, static_cast<double>(trains));
  }

  /// After a batch of at least one pair, which gave so many matches.
  void start_next(std::int64_t matches) {
    wanted_queries_ = std::min({most_queries_, 4 * wanted_queries_,
                                queries_ * kUsualMatches / static_cast<double>(matches + 1)});
    queries_ = possible_matches_ = 0;
  }

 private:
  static constexpr double kUsualMatches = 1 << 22;

  double k_, most_queries_, most_matches_;
  double wanted_queries_ = 1 << 14;  ///< Few at first, as each may have thousands of matches.
  double queries_ = 0, possible_matches_ = 0;
};

}  // namespace alidade::cli
