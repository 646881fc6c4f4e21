#include "tests/support/brute_force.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

namespace alidade::test {
namespace {

struct Rank {
  double distance;
  int row;

  bool operator<(const Rank& other) const {
    return distance < other.distance || (distance == other.distance && row < other.row);
  }
};

/// The first few in a row or column of the table, with each distance moved by `lean` slacks.
class Leaders {
 public:
  Leaders(const Distance* first, int count, std::ptrdiff_t step, double lean, std::size_t wanted) {
    for (int row = 0; row < count; ++row) {
      const Distance& distance = first[row * step];
      const Rank rank{distance.value + lean * distance.slack, row};
      if (std::isnan(rank.distance)) continue;
      if (ranks_.size() == wanted && !(rank < ranks_.back())) continue;
      if (ranks_.size() == wanted) ranks_.pop_back();
      ranks_.insert(std::ranges::upper_bound(ranks_, rank, std::less()), rank);
    }
  }

  /// The one in `place`, from 0, among those other than `own`; null if there are too few.
  [[nodiscard]] const Rank* rival(std::size_t place, const Rank& own) const {
    if (place < ranks_.size() && !(ranks_[place] < own)) ++place;
    return place < ranks_.size() ? &ranks_[place] : nullptr;
  }

 private:
  std::vector<Rank> ranks_;
};

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

std::size_t most_matches(const Rules& rules) {
  if (rules.ratio != 0) return 1;
  if (rules.k != 0) return rules.k;
  return rules.radius ? kAll : 1;
}

bool within(const Rules& rules, double distance) {
  const auto at_most = [&](const std::optional<double>& limit) {
    return !limit || static_cast<float>(distance) <= static_cast<float>(*limit);
  };
  return at_most(rules.radius) && at_most(rules.max_distance);
}

/// Applies the rules to a candidate whose rivals are all moved by `lean` slacks, and itself the
/// other way: 1 gives it the benefit of every doubt, and -1 of none.
class Judge {
 public:
  Judge(const Distance* table, int queries, int trains, const Rules& rules, double lean)
      : rules_(rules), lean_(lean), k_(most_matches(rules)) {
    for (int q = 0; q < queries && k_ < static_cast<std::size_t>(trains) + 1; ++q) {
      of_query_.emplace_back(table + std::ptrdiff_t{q} * trains, trains, 1, lean, k_ + 1);
    }
    for (int t = 0; t < trains && queries > 0 && rules.cross_check; ++t) {
      of_train_.emplace_back(table + t, queries, trains, lean, 2);
    }
  }

  [[nodiscard]] bool keeps(int query, int train, const Distance& distance) const {
    const double own = distance.value - lean_ * distance.slack;
    const double as_rival = distance.value + lean_ * distance.slack;
    if (!of_query_.empty()) {
      const Rank* next = of_query_[query].rival(k_ - 1, {as_rival, train});
      if (next != nullptr && *next < Rank{own, train}) return false;
      if (rules_.ratio != 0 &&
          (next == nullptr ||
           !(static_cast<float>(own) < rules_.ratio * static_cast<float>(next->distance)))) {
        return false;
      }
    }
    if (rules_.cross_check) {
      const Rank* other = of_train_[train].rival(0, {as_rival, query});
      if (other != nullptr && *other < Rank{own, query}) return false;
    }
    return within(rules_, own);
  }

 private:
  Rules rules_;
  double lean_;
  std::size_t k_;
  std::vector<Leaders> of_query_, of_train_;
};

/// The true distance where it is exact, since two roots of large integers may round to one float.
Rank rank_of(const Possible& possible, const alidade_match& match) {
  const bool root = possible.distance.slack == 0;
  return {root ? possible.distance.value : match.distance, match.train};
}

std::string fault_in(const Answer& answer, std::span<const alidade_match> found) {
  std::vector<bool> seen(answer.possible.size());
  Rank last{-HUGE_VAL, -1};
  for (const alidade_match& match : found) {
    const auto at = std::ranges::lower_bound(answer.possible, match.train, {}, &Possible::train);
    const auto fault = [&](const std::string& what) {
      return fmt::format("train {} at {} {}", match.train, match.distance, what);
    };
    if (at == answer.possible.end() || at->train != match.train) return fault("is no match");
    if (match.distance != static_cast<float>(at->distance.value) &&
        !(std::abs(match.distance - at->distance.value) <= at->distance.slack)) {
      return fault(fmt::format("should be at {}", at->distance.value));
    }
    if (seen[at - answer.possible.begin()]) return fault("comes twice");
    if (!(last < rank_of(*at, match))) return fault("is out of order");
    seen[at - answer.possible.begin()] = true;
    last = rank_of(*at, match);
  }
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const Possible& lost = answer.possible[i];
    if (lost.certain && !seen[i]) {
      return fmt::format("train {} at {} is missing", lost.train, lost.distance.value);
    }
  }
  return found.size() < answer.least || found.size() > answer.most ? "the count is wrong" : "";
}

std::string both_lists(Answer answer, std::span<const alidade_match> found) {
  constexpr std::size_t kShown = 12;
  std::ranges::stable_sort(answer.possible, {}, [](const Possible& p) { return p.distance.value; });
  std::string text = fmt::format("\nfound {}:", found.size());
  for (const alidade_match& match : found.first(std::min(found.size(), kShown))) {
    text += fmt::format(" {}@{}", match.train, match.distance);
  }
  text += fmt::format("\nexpected {}:", answer.possible.size());
  answer.possible.resize(std::min(answer.possible.size(), kShown));
  for (const Possible& possible : answer.possible) {
    text += fmt::format(" {}@{:.9g}{}", possible.train, possible.distance.value,
                        possible.certain ? "" : "?");
  }
  return text;
}

}  // namespace

std::string first_fault(const Answers& answers, std::span<const alidade_match> found) {
  for (int query = 0; query < std::ssize(answers); ++query) {
    std::size_t count = 0;
    while (count < found.size() && found[count].query == query) ++count;
    const std::string fault = fault_in(answers[query], found.first(count));
    if (!fault.empty()) {
      return fmt::format("query {}: {}{}", query, fault,
                         both_lists(answers[query], found.first(count)));
    }
    found = found.subspan(count);
  }
  return found.empty() ? "" : fmt::format("query {} is out of place", found[0].query);
}

std::vector<double> guide_offsets(const MatchProblem& problem, std::size_t pair) {
  const Grid& queries = problem.keypoints[problem.pairs[pair][0]];
  const Grid& trains = problem.keypoints[problem.pairs[pair][1]];
  const bool window = problem.guide == "window";
  const bool line = problem.guide == "epipolar";
  const std::vector<double>& all = problem.geometry.values;
  std::vector<double> offsets;
  for (int q = 0; q < queries.rows; ++q) {
    const double* from = queries.row(q);
    std::array<double, 3> image{};
    for (std::size_t i = 0; i < 3 && !window; ++i) {
      const double* row = &all[(all.size() == 9 ? 0 : 9 * pair) + 3 * i];
      image[i] = row[0] * from[0] + row[1] * from[1] + row[2];
    }
    const auto [a, b, c] = image;
    const auto length = [](double x, double y) { return std::sqrt(x * x + y * y); };
    for (int t = 0; t < trains.rows; ++t) {
      const double x = trains.row(t)[0];
      const double y = trains.row(t)[1];
      if (window) {
        offsets.push_back(
            std::isnan(y - from[1]) ? NAN : std::max(std::abs(x - from[0]), std::abs(y - from[1])));
      } else {
        offsets.push_back(line ? std::abs(a * x + b * y + c) / length(a, b)
                               : length(x - a / c, y - b / c));
      }
    }
  }
  return offsets;
}

BruteForce::BruteForce(const MatchProblem& problem) {
  for (std::size_t pair = 0; pair < problem.pairs.size(); ++pair) {
    const Grid& queries = problem.sets[problem.pairs[pair][0]];
    const Grid& trains = problem.sets[problem.pairs[pair][1]];
    std::vector<Distance> table = distance_table(problem.metric.name, queries, trains);
    const std::optional<Grid> mask = problem.masks.empty() ? std::nullopt : problem.masks[pair];
    const auto offsets =
        problem.guide == "none" ? std::vector<double>() : guide_offsets(problem, pair);
    for (int q = 0, i = 0; q < queries.rows; ++q) {
      for (int t = 0; t < trains.rows; ++t, ++i) {
        const bool masked = mask && mask->row(q % mask->rows)[t % mask->columns] == 0;
        const bool astray = !offsets.empty() && !(offsets[i] <= problem.guide_distance);
        if (masked || astray) table[i].value = NAN;
      }
    }
    tables_.push_back({queries.rows, trains.rows, std::move(table)});
  }
}

Answers BruteForce::answers(std::size_t pair, const Rules& rules) const {
  const auto& [queries, trains, distances] = tables_[pair];
  const bool exact = std::ranges::all_of(distances, [](const Distance& d) { return d.slack == 0; });
  const Judge lenient(distances.data(), queries, trains, rules, 1);
  const Judge strict = exact ? lenient : Judge(distances.data(), queries, trains, rules, -1);
  Answers all(queries, {{}, 0, most_matches(rules)});
  for (int q = 0, i = 0; q < queries; ++q) {
    Answer& answer = all[q];
    for (int t = 0; t < trains; ++t, ++i) {
      const Distance& distance = distances[i];
      if (std::isnan(distance.value) || !lenient.keeps(q, t, distance)) continue;
      answer.possible.push_back({t, distance, strict.keeps(q, t, distance)});
      // Near-ties leave it open which rows are the nearest, but not how many.
      if (rules.ratio == 0 && !rules.cross_check &&
          within(rules, distance.value + distance.slack)) {
        answer.least = std::min(answer.least + 1, answer.most);
      }
    }
  }
  return all;
}

double BruteForce::quantile(double share) const {
  std::vector<double> sample;
  for (const Table& table : tables_) {
    for (std::size_t i = 0; i < table.distances.size(); i += 37) {
      if (std::isfinite(table.distances[i].value)) sample.push_back(table.distances[i].value);
    }
  }
  if (sample.empty()) return 1;
  const auto at = sample.begin() + static_cast<int>(share * static_cast<double>(sample.size() - 1));
  std::ranges::nth_element(sample, at);
  return static_cast<float>(*at);
}

}  // namespace alidade::test
