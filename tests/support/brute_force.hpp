// The rules of match.h, applied to a table of all distances.
#pragma once

#include <span>

#include "tests/support/distance_table.hpp"
#include "tests/support/match_problem.hpp"

namespace alidade::test {

/// The pixels by which each train point misses each query's guide, stored by queries.
std::vector<double> guide_offsets(const MatchProblem& problem, std::size_t pair);

/// A match that some distances within their slack would give. It is `certain` if all would, so
/// without slack the possible matches are exactly the right ones.
struct Possible {
  int train;
  Distance distance;
  bool certain;
};

struct Answer {
  std::vector<Possible> possible;  ///< In order of train row.
  std::size_t least, most;         ///< How many of them have to be given.
};

/// An answer for each query.
using Answers = std::vector<Answer>;

/// What is wrong with the first query whose matches are wrong; "" if none are.
std::string first_fault(const Answers& answers, std::span<const alidade_match> found);

class BruteForce {
 public:
  explicit BruteForce(const MatchProblem& problem);

  [[nodiscard]] Answers answers(std::size_t pair, const Rules& rules) const;

  /// A distance that occurs, with about `share` of the candidates within it.
  [[nodiscard]] double quantile(double share) const;

 private:
  struct Table {
    int queries, trains;
    std::vector<Distance> distances;  ///< NaN for what is no candidate.
  };

  std::vector<Table> tables_;
};

}  // namespace alidade::test
