// The voxel grid's first job: the voxels, and if it has the memory, their counts and positions.
#pragma once

#include <cstdint>

#include "averaging.hpp"
#include "cells.hpp"

namespace alidade::filters {

struct Found {
  std::int32_t endless_axis = -1;  ///< If there is one, the rest is not set.
  std::int32_t finite_points = 0;
  Ranks voxels;
  ByLane<BitSpan> spans;
  Averaged averaged;
};

/// Its bundle is the count, x, y and z.
template <class T>
struct FindVoxels {
  clouds::Vectors<T> positions;
  Triple<T> per_unit;
  Ranker ranker;
  Averaging averaging;
  Found* report;

  template <class Team>
  ALIDADE_FN void operator()(Team& team) const {
    ranker.prepare(team);
    const Survey<T>& survey = team.template reduce<Survey<T>>(
        averaging.points, [own = positions](std::int64_t point) { return own[point]; },
        [](const Triple<T>& position) { return survey_of(position); });
    const CellBox& box = team.once([&] { return CellBox(survey, per_unit); });
    if (box.endless_axis >= 0) {
      if (team.leads()) report->endless_axis = box.endless_axis;
      return;
    }
    const Ranks voxels = ranker.rank(team, Cells<T>{positions, per_unit, box.least}, box.size, {});
    const auto spans = [&] {
      return ByLane<BitSpan>{{{}, survey.span(0), survey.span(1), survey.span(2)}};
    };
    averaging.run<T>(team, voxels, spans, &report->averaged);
    if (!team.leads()) return;
    report->finite_points = survey.count;
    report->voxels = voxels;
    report->spans = spans();
  }
};

}  // namespace alidade::filters
