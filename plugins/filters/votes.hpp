// The most frequent value of a column in each voxel. Of several, the lowest wins, as in PCL.
// NaN wins only where there is nothing else.
#pragma once

#include <cstdint>

#include "means.hpp"

namespace alidade::filters {

struct Extent {
  std::uint64_t least = UINT64_MAX, greatest = 0;

  ALIDADE_FN Extent operator+(const Extent& other) const {
    return {least < other.least ? least : other.least,
            greatest > other.greatest ? greatest : other.greatest};
  }
};

struct Ballot {
  std::uint64_t ordinal;
  bool valid;
};

struct Ballots {
  Column column;
  std::uint64_t least = 0;

  [[nodiscard]] ALIDADE_FN std::uint64_t ordinal(std::int64_t point) const {
    return clouds::with_type(
        column.type, [&](auto zero) { return ordinal_of(column.at<decltype(zero)>(point)); });
  }
  [[nodiscard]] ALIDADE_FN Ballot fetch(std::int64_t point) const {
    return {ordinal(point), !isnan(column.number(point))};
  }
  ALIDADE_FN bool split(const Ballot& ballot, Parts& parts) const {
    parts[0] = ballot.ordinal - least;
    return ballot.valid;
  }
};

/// A candidate is one value in one voxel. The last of its points to be counted has its total.
struct CountVotes {
  Ranks voxels, candidates;
  std::int32_t *votes, *voters;
  Wide* leaders;

  ALIDADE_FN void operator()(std::int64_t point) const {
    const std::int32_t candidate = candidates.of_point(point);
    if (candidate < 0) return;
    const std::int32_t before = count_one(votes + candidate);
    if (before == 0) voters[candidate] = static_cast<std::int32_t>(point);
    raise_to(leaders + voxels.of_point(point),
             static_cast<Wide>(before + 1) << 32 | ~static_cast<std::uint32_t>(candidate));
  }
};

struct WriteWinner {
  const Wide* leaders;
  const std::int32_t* voters;
  Outputs outputs;
  Column from, to;

  ALIDADE_FN void operator()(std::int64_t voxel) const {
    const std::int32_t row = outputs.row(static_cast<std::int32_t>(voxel));
    if (row < 0) return;
    const Wide leader = leaders[voxel];
    clouds::with_type(from.type, [&](auto zero) {
      using T = decltype(zero);
      T value = leader != 0 ? from.at<T>(voters[~static_cast<std::uint32_t>(leader)])
                            : rounded<T>({NAN, 0});
      // Any voter may have come first, and 0 and -0 are one value.
      if (ordinal_of(value) == ordinal_of(zero)) value = zero;
      to.at<T>(row) = value;
    });
  }
};

struct Vote {
  Column from, to;
  std::int32_t points;
  Ranks voxels;
  Outputs outputs;
  Ranker ranker;
  Wide* leaders;
  std::int32_t *votes, *voters;

  template <class Team>
  ALIDADE_FN void operator()(Team& team) const {
    ranker.prepare(team);
    const auto extent = team.template reduce<Extent>(
        points, [ballots = Ballots{from}](std::int64_t point) { return ballots.ordinal(point); },
        [](std::uint64_t ordinal) { return Extent{ordinal, ordinal}; });
    const Ranks candidates = ranker.rank(team, Ballots{from, extent.least},
                                         {{extent.greatest - extent.least, 0, 0}}, voxels);
    team.for_each(candidates.count, [this](std::int64_t candidate) { votes[candidate] = 0; });
    team.for_each(voxels.count, [this](std::int64_t voxel) { leaders[voxel] = 0; });
    team.meet();
    team.update_each(points, CountVotes{voxels, candidates, votes, voters, leaders});
    team.meet();
    team.for_each(voxels.count, WriteWinner{leaders, voters, outputs, from, to});
  }
};

/// For a cloud with at least one voxel. All columns share its memory.
template <class Kernels>
class Voter {
 public:
  Voter(const Kernels& kernels, std::int32_t points, const Ranks& voxels, const Outputs& outputs)
      : kernels_(&kernels), vote_{{}, {}, points, voxels, outputs, {}, nullptr, nullptr, nullptr} {}

  void vote(Column from, Column to) {
    if (vote_.leaders == nullptr) {
      vote_.ranker = Ranker(*kernels_, vote_.points);
      vote_.leaders = kernel::scratch<Wide>(kernels_->host(), vote_.voxels.count);
      vote_.votes = kernel::scratch<std::int32_t>(kernels_->host(), vote_.points);
      vote_.voters = kernel::scratch<std::int32_t>(kernels_->host(), vote_.points);
    }
    vote_.from = from;
    vote_.to = to;
    run_team(*kernels_, vote_.points, vote_);
  }

 private:
  const Kernels* kernels_;
  Vote vote_;
};

}  // namespace alidade::filters
