// One point for each occupied cell of a grid, in order of z, y and x.
#pragma once

#include <algorithm>
#include <string_view>
#include <tuple>

#include "averager.hpp"
#include "field_names.hpp"
#include "find_voxels.hpp"
#include "motion.hpp"
#include "nearest.hpp"
#include "votes.hpp"

namespace alidade::filters {

struct WriteDestination {
  Ranks voxels;
  Outputs outputs;
  std::int32_t* to;

  ALIDADE_FN void operator()(std::int64_t point) const {
    to[point] = outputs.row(voxels.of_point(point));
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
      : kernels_(&kernels),
        job_(&job),
        positions_(positions),
        wants_means_(job.number(VoxelGrid::kPoint) == 0) {
    first_.points = job.count();
    first_.least_points = static_cast<std::int32_t>(job.number(VoxelGrid::kMinPoints));
    for (int k = 0; k < 3; ++k) first_.bundle.channels[k + 1].from = positions.axes[k];
    if (wants_means_) choose_riders();
  }

  void run() {
    make_room();
    const Found found = find_voxels();
    voxels_ = found.voxels;
    Averaged averaged = found.averaged;
    if (!first_.is_done(averaged))
      averaged = average<T>(*kernels_, *job_, first_, voxels_, &found.spans, averaged);
    outputs_ = {first_.memory, averaged.rider_bits, first_.outputs.places};
    rows_ = averaged.rows;
    *job_->counts() = {rows_, job_->count() - found.finite_points, 1, 0};

    const bool wants_destinations = job_->number(VoxelGrid::kDestinations) != 0;
    if (wants_means_ && !wants_destinations && has_all_fields()) {
      job_->counts()->finished = 1;
    } else if (wants_means_) {
      merge_fields();
    } else {
      run_team(*kernels_, job_->count(),
               ChooseNearest<T>{positions_, centroids_, job_->count(), rows_, voxels_, outputs_,
                                scratch<Wide>(rows_), chosen_});
    }
    if (wants_destinations)
      kernels_->for_each(job_->count(), WriteDestination{voxels_, outputs_, job_->destinations()});
  }

 private:
  template <class Element>
  [[nodiscard]] Element* scratch(std::int64_t count) const {
    return kernel::scratch<Element>(kernels_->host(), count);
  }

  void choose_riders() {
    int lane = 0;
    for (const alidade_named_array& field : job_->fields()) {
      const alidade_array& from = *field.values;
      if (lane == kLanes || from.type != ALIDADE_UINT8 || from.shape[1] != 1) continue;
      if (votes(*job_, field.name, from.type)) continue;
      first_.bundle.riders[lane] = {{from, 0}, {}, mean_for(field.name, from.type)};
      riders_[lane++].field = &field;
    }
  }

  /// For as many voxels as points, so that the first job need not stop once it has found them.
  void make_room() {
    const std::int32_t rows = job_->count();
    // The sums of a large and sparse cloud are left to a second try, which it will not notice.
    first_.capacity = std::clamp<std::int64_t>(1 << 22, rows, std::int64_t{2} * kLanes * rows);
    first_.memory = scratch<Wide>(first_.capacity);
    chosen_ = job_->choose(rows);
    if (first_.least_points > 1) first_.outputs.places = scratch<std::int32_t>(rows + 1);
    Channel* channels = first_.bundle.channels;
    const char* count_field = job_->option(VoxelGrid::kCountField).text;
    if (*count_field != 0) channels[0].to = Column(job_->write(count_field, ALIDADE_UINT32), 0);
    for (int k = 0; k < 3; ++k) {
      if (!wants_means_) centroids_.axes[k] = Column(scratch<double>(rows));
      channels[k + 1].to = wants_means_
                               ? Column(job_->write(kPositionNames[k], element_type_of<T>()), 0)
                               : centroids_.axes[k];
    }
    for (int k = 0; k < kLanes && riders_[k].field != nullptr; ++k) {
      riders_[k].to = job_->write(riders_[k].field->name, ALIDADE_UINT8);
      first_.bundle.riders[k].to = Column(riders_[k].to, 0);
    }
  }

  [[nodiscard]] Found find_voxels() const {
    const Triple<double> leaf = triple_of(job_->option(VoxelGrid::kLeaf), "leaf");
    Triple<T> per_unit{};
    for (int k = 0; k < 3; ++k) per_unit[k] = 1 / static_cast<T>(leaf[k]);
    const Ranker ranker(*kernels_, job_->count());
    const auto found = job_->report_of<Found>([&](Found* report) {
      *report = {};
      run_team(*kernels_, job_->count(),
               FindVoxels<T>{positions_, per_unit, ranker, first_, report});
    });
    if (found.endless_axis >= 0) {
      FilterJob::refuse(std::string("a point's ") + kPositionNames[found.endless_axis] +
                        " over option leaf is beyond the range of its type; crop the cloud, or "
                        "take a larger leaf");
    }
    return found;
  }

  [[nodiscard]] bool has_all_fields() const {
    const auto rides = [&](const Rider& rider) {
      return rider.field != nullptr && outputs_.rider_bits != 0;
    };
    return 3 + std::ranges::count_if(riders_, rides) == std::ssize(job_->fields());
  }

  /// All but the positions and the riders that were carried.
  void merge_fields() {
    Averager averager(*kernels_, *job_, voxels_, outputs_);
    Voter voter(*kernels_, job_->count(), voxels_, outputs_);
    Column normals[3];
    for (const alidade_named_array& field : job_->fields()) {
      const std::string_view name = field.name;
      if (std::ranges::find(kPositionNames, name) != kPositionNames.end()) continue;
      const alidade_array& from = *field.values;
      const auto rider = std::ranges::find(riders_, &field, &Rider::field);
      const bool rides = rider != riders_.end();
      const alidade_array to =
          rides ? rider->to : job_->write(field.name, from.type, from.shape[1]);
      const auto* axis = std::ranges::find(kNormalNames, name);
      if (axis != kNormalNames.end()) normals[axis - kNormalNames.begin()] = Column(to, 0);
      if (rows_ == 0 || (rides && outputs_.rider_bits != 0)) continue;
      for (std::int64_t column = 0; column < from.shape[1]; ++column) {
        if (votes(*job_, name, from.type)) {
          voter.vote({from, column}, {to, column});
        } else {
          averager.add({{from, column}, {to, column}, mean_for(name, from.type)});
        }
      }
    }
    averager.flush();
    if (std::ranges::any_of(normals, [](const Column& axis) { return axis.data == nullptr; }))
      return;
    job_->with_vectors(kNormalNames, [&]<class Real>(const Vectors<Real>& /*input*/) {
      kernels_->for_each(rows_, Normalise<Real>{{{normals[0], normals[1], normals[2]}}});
    });
  }

  [[nodiscard]] Mean mean_for(std::string_view name, alidade_element_type type) const {
    if (job_->number(VoxelGrid::kColour) == 0) {
      return is_listed("red,green,blue", name) ? Mean::kOfSquares : Mean::kPlain;
    }
    return is_listed("red,green,blue,alpha", name) && clouds::is_integer(type) ? Mean::kRoundedDown
                                                                               : Mean::kPlain;
  }

  struct Rider {
    const alidade_named_array* field = nullptr;
    alidade_array to{};
  };

  const Kernels* kernels_;
  const FilterJob* job_;
  Vectors<T> positions_;
  bool wants_means_;
  Averaging first_;  // the count, the position and the riders
  std::array<Rider, kLanes> riders_{};
  Vectors<double> centroids_;
  std::int32_t* chosen_ = nullptr;
  Ranks voxels_;
  Outputs outputs_{};
  std::int32_t rows_ = 0;
};

template <class Kernels>
void VoxelGrid::run(const Kernels& kernels, const FilterJob& job) {
  for (const Option list : {kAverage, kVote}) {
    any_name(job.option(list).text, [&](std::string_view field) {
      std::ignore = job.field(field);  // refuses one that is missing
      return false;
    });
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
