// One point for each occupied cell of a grid, in order of z, y and x.
#pragma once

#include <algorithm>
#include <string_view>
#include <tuple>

#include "cells.hpp"
#include "field_names.hpp"
#include "motion.hpp"

namespace alidade::filters {

struct FlagFullVoxel {
  Outputs all;
  std::int32_t voxels, least_points;
  std::int32_t* flags;

  ALIDADE_FN std::int32_t operator()(std::int64_t voxel) const {
    return flags[voxel] = voxel < voxels && all.count(voxel) >= least_points ? 1 : 0;
  }
};

struct WriteDestination {
  const std::int32_t* voxels;  // null if there are none
  Outputs outputs;
  std::int32_t* to;

  ALIDADE_FN void operator()(std::int64_t point) const {
    to[point] = voxels != nullptr ? outputs.row(voxels[point]) : -1;
  }
};

template <class T>
struct Normalise {
  Vectors<T> normals;

  ALIDADE_FN void operator()(std::int64_t row) const {
    const Triple<T> mean = normals[row];
    const double length =
        sqrt(fma(double{mean[0]}, double{mean[0]},
                 fma(double{mean[1]}, double{mean[1]}, double{mean[2]} * mean[2])));
    if (length > 0)
      normals.set(row, Triple<double>{{mean[0] / length, mean[1] / length, mean[2] / length}});
  }
};

/// Distances are compared by the upper half of a double, and of equal ones the first point wins.
template <class T>
struct OfferPoint {
  Vectors<T> positions;
  Vectors<double> centroids;
  const std::int32_t* voxels;
  Outputs outputs;
  Wide* nearest;

  ALIDADE_FN void operator()(std::int64_t point) const {
    const std::int32_t row = outputs.row(voxels[point]);
    if (row < 0) return;
    double squared = 0;
    ALIDADE_UNROLL
    for (int k = 0; k < 3; ++k) {
      const double gap = positions[point][k] - centroids[row][k];
      squared = fma(gap, gap, squared);
    }
    const auto score = static_cast<matching::Score>(ordinal_of(squared) >> 31);
    raise_to(nearest + row, ~matching::key_of(score, static_cast<std::uint32_t>(point)));
  }
};

struct TakeNearest {
  const Wide* nearest;
  std::int32_t* rows;

  ALIDADE_FN void operator()(std::int64_t row) const {
    rows[row] = matching::train_in(~nearest[row]);
  }
};

struct VoxelGrid {
  static constexpr auto name = "voxel-grid";
  enum Option : std::uint8_t {
    kLeaf,
    kMinPoints,
    kPoint,
    kColour,
    kAverage,
    kVote,
    kCountField,
    kDestinations
  };
  static constexpr std::array kOptions{
      number_option(ALIDADE_OPTION_REALS, "leaf", "", 1e-30, 1e30,
                    "A voxel's size: one number, or x, y and z"),
      number_option(ALIDADE_OPTION_INTEGER, "min_points", "1", 0, 2e9,
                    "Drop voxels with fewer points"),
      text_option("point", "mean", "mean|nearest",
                  "Give each voxel's mean, or the real point nearest to its centroid"),
      text_option("colour", "rms", "rms|linear",
                  "The root mean square of each channel, or PCL's mean, rounded down"),
      text_option("average", "", "", "Fields, joined by ',', to average although they would vote"),
      text_option("vote", "", "",
                  "Fields, joined by ',', that vote although they would be averaged"),
      text_option("count_field", "", "",
                  "The name of a field to add, with each voxel's number of points"),
      switch_option("destinations", "Also give each input point's voxel")};

  template <class Kernels>
  static void run(const Kernels& kernels, const FilterJob& job);
};

inline bool votes(const FilterJob& job, std::string_view name, alidade_element_type type) {
  const bool vote = is_listed(job.option(VoxelGrid::kVote).text, name);
  const bool average = is_listed(job.option(VoxelGrid::kAverage).text, name);
  if (vote && average) {
    FilterJob::refuse("the field '" + std::string(name) + "' is in both vote and average");
  }
  return vote || (!average && identifies(name, type));
}

template <class Kernels, class T>
class Voxeliser {
 public:
  Voxeliser(const Kernels& kernels, const FilterJob& job, const Vectors<T>& positions)
      : kernels_(&kernels), job_(&job), ranker_(kernels, job), cells_{positions, {}} {
    const Triple<double> leaf = triple_of(job.option(VoxelGrid::kLeaf), "leaf");
    for (int k = 0; k < 3; ++k) cells_.per_unit[k] = 1 / static_cast<T>(leaf[k]);
  }

  void run() {
    const auto survey = job_->report_of<Survey<T>>([&](Survey<T>* report) {
      kernels_->reduce(job_->count(), SurveyPoint<T>{cells_.positions}, report);
    });
    if (survey.count > 0) {
      find_voxels(survey);
      sum_positions(survey);
    }
    *job_->counts() = {rows_, job_->count() - survey.count, 1};
    std::int32_t* chosen = job_->choose(rows_);
    if (job_->number(VoxelGrid::kPoint) == 0) {
      write_positions(job_->write<T>(kPositionNames));
      merge_fields();
    } else {
      choose_nearest(chosen);
    }
    if (job_->number(VoxelGrid::kDestinations) != 0) {
      pass_over(*kernels_, job_->count(),
                WriteDestination{voxels_.of_point, outputs_, job_->destinations()});
    }
  }

 private:
  template <class Element>
  [[nodiscard]] Element* scratch(std::int64_t count) const {
    return kernel::scratch<Element>(kernels_->host(), count);
  }

  void find_voxels(const Survey<T>& survey) {
    Parts greatest{};
    for (int k = 0; k < 3; ++k) {
      const T low = survey.least[k] * cells_.per_unit[k];
      const T high = survey.greatest[k] * cells_.per_unit[k];
      if (!isfinite(low) || !isfinite(high)) {
        FilterJob::refuse(std::string("a point's ") + kPositionNames[k] +
                          " over option leaf is beyond the range of its type; crop the cloud, or "
                          "take a larger leaf");
      }
      cells_.least[k] = Cells<T>::ordinal(low);
      greatest[k] = Cells<T>::ordinal(high) - cells_.least[k];
    }
    voxels_ = ranker_.rank(cells_, greatest, {nullptr, 1}, scratch<std::int32_t>(job_->count()));
  }

  void sum_positions(const Survey<T>& survey) {
    sums_.size = kBundle;
    sums_.voxels = voxels_;
    for (int k = 0; k < 3; ++k)
      sums_.channels[k + 1] = {cells_.positions.axes[k], {}, Mean::kPlain, survey.span(k)};
    SumMemory own;
    add_up(*kernels_, *job_, sums_, own);
    outputs_ = {sums_.firsts, nullptr};
    rows_ = voxels_.count;
    const auto least_points = static_cast<std::int32_t>(job_->number(VoxelGrid::kMinPoints));
    if (least_points <= 1) return;
    auto* places = scratch<std::int32_t>(voxels_.count + 1);
    rows_ = job_->report_of<std::int32_t>([&](std::int32_t* report) {
      kernels_->reduce(voxels_.count + 1,
                       FlagFullVoxel{outputs_, voxels_.count, least_points, places}, report);
    });
    kernels_->exclusive_sum(places, voxels_.count + 1);
    outputs_.places = places;
  }

  /// And the counts, if they are wanted.
  template <class Real>
  void write_positions(const Vectors<Real>& to) {
    const char* count_field = job_->option(VoxelGrid::kCountField).text;
    if (*count_field != 0)
      sums_.channels[0].to = Column(job_->write(count_field, ALIDADE_UINT32), 0);
    for (int k = 0; k < 3; ++k) sums_.channels[k + 1].to = to.axes[k];
    pass_over(*kernels_, std::int64_t{voxels_.count} * kBundle, WriteMean{sums_, outputs_});
  }

  void merge_fields() {
    Averager averager(*kernels_, *job_, voxels_, outputs_);
    Voter voter(*kernels_, *job_, ranker_, voxels_, outputs_);
    Column normals[3];
    for (const alidade_named_array& field : job_->fields()) {
      const std::string_view name = field.name;
      if (std::ranges::find(kPositionNames, name) != kPositionNames.end()) continue;
      const alidade_array& from = *field.values;
      const alidade_array to = job_->write(field.name, from.type, from.shape[1]);
      const auto* axis = std::ranges::find(kNormalNames, name);
      if (axis != kNormalNames.end()) normals[axis - kNormalNames.begin()] = Column(to, 0);
      for (std::int64_t column = 0; rows_ > 0 && column < from.shape[1]; ++column) {
        if (votes(*job_, name, from.type)) {
          voter.vote({from, column}, {to, column});
        } else {
          averager.add({from, column}, {to, column}, mean_for(name, from.type));
        }
      }
    }
    averager.flush();
    if (std::ranges::any_of(normals, [](const Column& axis) { return axis.data == nullptr; }))
      return;
    job_->with_vectors(kNormalNames, [&]<class Real>(const Vectors<Real>& /*input*/) {
      pass_over(*kernels_, rows_, Normalise<Real>{{{normals[0], normals[1], normals[2]}}});
    });
  }

  [[nodiscard]] Mean mean_for(std::string_view name, alidade_element_type type) const {
    if (job_->number(VoxelGrid::kColour) == 0) {
      return is_listed("red,green,blue", name) ? Mean::kOfSquares : Mean::kPlain;
    }
    return is_listed("red,green,blue,alpha", name) && clouds::is_integer(type) ? Mean::kRoundedDown
                                                                               : Mean::kPlain;
  }

  void choose_nearest(std::int32_t* chosen) {
    Vectors<double> centroids;
    for (Column& axis : centroids.axes) axis = Column(scratch<double>(rows_));
    write_positions(centroids);
    if (rows_ == 0) return;
    auto* nearest = scratch<Wide>(rows_);
    pass_over(*kernels_, rows_, Clear<Wide>{nearest});
    pass_over(*kernels_, job_->count(),
              OfferPoint<T>{cells_.positions, centroids, voxels_.of_point, outputs_, nearest});
    pass_over(*kernels_, rows_, TakeNearest{nearest, chosen});
  }

  const Kernels* kernels_;
  const FilterJob* job_;
  Ranker<Kernels> ranker_;
  Cells<T> cells_;
  Ranks voxels_{};
  Bundle sums_{};
  Outputs outputs_{};
  std::int32_t rows_ = 0;
};

template <class Kernels>
void VoxelGrid::run(const Kernels& kernels, const FilterJob& job) {
  for (const Option list : {kAverage, kVote}) {
    for_each_name(job.option(list).text,
                  [&](std::string_view field) { std::ignore = job.field(field); });
  }
  for (const char* axis : kPositionNames) {
    if (is_listed(job.option(kVote).text, axis)) FilterJob::refuse("positions cannot vote");
  }
  if (const std::string_view field = job.option(kCountField).text; job.find(field) != nullptr) {
    FilterJob::refuse("option count_field is '" + std::string(field) +
                      "', which the cloud has already");
  }
  job.with_vectors(kPositionNames, [&]<class T>(const Vectors<T>& positions) {
    Voxeliser<Kernels, T>(kernels, job, positions).run();
  });
}

}  // namespace alidade::filters
